#!/usr/bin/env bash
# Runs the demo and `kubeflow compile` from a wheel and from a git URL, outside the checkout and without the lock.
# Then loads a version in an environment made from its requirements alone.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
uv build --quiet --wheel --out-dir "$work" "$checkout"
unset MLFLOW_TRACKING_URI SCANLOOM_STORE SCANLOOM_WEBHOOK_URL

python=$(cat "$checkout/.python-version")
for source in "$work"/scanloom-*.whl "git+file://$checkout"; do
  cd "$(mktemp -d "$work/try.XXXXXX")"
  export XDG_DATA_HOME=$PWD/state
  uv venv --quiet --python "$python" app
  uv pip install --quiet --python app "$source"
  started=$SECONDS
  app/bin/scanloom demo 2>&1 | tail -n 3
  echo "The demo took $((SECONDS - started)) s."
  app/bin/scanloom kubeflow compile
  app/bin/scanloom export scanloom-demo --out onnx
  echo "Passed: $source on $(app/bin/python --version), in $(du -sh app | cut -f1)"
done

scan=state/scanloom/phantoms/images/phantom00.png
app/bin/scanloom predict models:/scanloom-demo@champion $scan --out masks
uv venv --quiet --python "$python" bare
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
