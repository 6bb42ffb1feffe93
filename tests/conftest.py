import json
import os
import sys

import pytest
from loopback import serving

os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    MLFLOW_ALLOW_PICKLE_DESERIALIZATION="false",
    DO_NOT_TRACK="1",
    OMP_NUM_THREADS="1",  # each core has a worker of its own
    ORT_DISABLE_TELEMETRY="1",
    SCANLOOM_WAIT_MINUTES="0",
    GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testkey",
    AWS_SECRET_ACCESS_KEY="testsecret123",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:18333",
)
for name in "MLFLOW_TRACKING_URI", "SCANLOOM_STORE", "SCANLOOM_WEBHOOK_URL", "SCANLOOM_GPU_POOL", "AWS_ENDPOINT_URL_S3":
    os.environ.pop(name, None)


def pytest_xdist_auto_num_workers(config):
    """Tests that are named by their path run in this process, unless `-n` asks for workers."""
    if config.args_source == pytest.Config.ArgsSource.ARGS:
        return 0
    return None


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the marks
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture, such as a trained model, go to one worker, so that it is made once."""
    # The server tests take longest, so they start first.
    items.sort(key=lambda item: item.path.parent.name != "servers")
    for item in items:
        fixtures = [definitions[-1] for definitions in item._fixtureinfo.name2fixturedefs.values()]
        if any(fixture.scope == "module" for fixture in fixtures):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def state(tmp_path_factory):
    """One private state folder for all tests, since a new registry takes seconds. Tests use names of their own."""
    folder = tmp_path_factory.mktemp("state")
    os.environ["XDG_DATA_HOME"] = str(folder)
    return folder / "scanloom"


@pytest.fixture(autouse=True)
def forget_the_registry():
    """`mlflow.set_tracking_uri` also sets this, which would outrank a later test's own state folder."""
    yield
    os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture
def cli(capsys):
    """Run a command in this process, check its exit status, and return what it printed."""
    from scanloom.cli.main import main

    def call(*args, status=0):
        capsys.readouterr()
        result = main([str(arg) for arg in args])
        printed = capsys.readouterr()
        assert result == status, printed.err
        return printed

    return call


@pytest.fixture
def webhook(monkeypatch):
    """The messages that the webhook gets."""
    messages = []
    with serving(lambda *request: (200, messages.append(json.loads(request[-1])))) as url:
        monkeypatch.setenv("SCANLOOM_WEBHOOK_URL", url)
        yield messages
