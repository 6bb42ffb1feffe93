#!/usr/bin/env bash
# Times the demo from a wheel, outside the checkout and without the lock. Then loads the version
# that it registered in an environment made from that version's requirements alone, and compares masks.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
uv build --quiet --wheel --out-dir "$work" "$(dirname "$0")/.."
cd "$work"
export XDG_DATA_HOME=$work/state
unset MLFLOW_TRACKING_URI

uv venv --quiet app
uv pip install --quiet --compile-bytecode --python app scanloom-*.whl
time app/bin/scanloom --help >/dev/null
time app/bin/scanloom demo

scan=state/scanloom/phantoms/images/phantom00.png
app/bin/scanloom predict models:/scanloom-demo@champion $scan --out masks
uv venv --quiet bare
uv pip install --quiet --python bare -r state/scanloom/artifacts/*/artifacts/model/requirements.txt
MLFLOW_TRACKING_URI=sqlite:///state/scanloom/mlflow.db MLFLOW_DISABLE_TELEMETRY=true \
  MLFLOW_ALLOW_PICKLE_DESERIALIZATION=false bare/bin/python - $scan <<'PYTHON'
import sys
from pathlib import Path

import mlflow.pyfunc

model = mlflow.pyfunc.load_model("models:/scanloom-demo@champion")
answer = model.predict({"image": [Path(sys.argv[1]).read_bytes()], "filename": ["scan.png"]})
assert answer["mask"][0] == Path("masks/phantom00.png").read_bytes()
print("The version gives the same mask in an environment of its own.")
PYTHON
