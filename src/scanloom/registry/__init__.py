"""MLflow: tracking, packaging and versions."""

import os

# Otherwise MLflow copies the lock and project files of whatever folder it is run from into each model.
os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"
