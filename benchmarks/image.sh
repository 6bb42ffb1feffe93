#!/usr/bin/env bash
# Builds the CPU image with buildah, prints its size, and runs the compiled `start` component's own command in it.
# Needs root, buildah and debootstrap. The base is a fresh Debian root, so that no public image has to be pulled.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$work/store" --runroot "$work/run" --storage-driver vfs "$@"; }

debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$work/root" >/dev/null
base=$(buildah from scratch)
buildah add --quiet "$base" "$work/root" / >/dev/null
buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
buildah commit --quiet --rm "$base" localhost/base:test

certificates=/etc/ssl/certs/ca-certificates.crt
buildah build --quiet --pull-never --target cpu --file docker/Dockerfile --tag localhost/scanloom:cpu \
  --build-arg BASE_IMAGE=localhost/base:test --env UV_SYSTEM_CERTS=1 --volume $certificates:$certificates:ro .
buildah images localhost/scanloom:cpu

readarray -d '' command < <(uv run python - <<'PYTHON'
import json

import yaml

spec = yaml.safe_load(open("components/start.yaml"))
container = spec["deploymentSpec"]["executors"]["exec-start"]["container"]
blank = {"STRING": "", "BOOLEAN": False, "NUMBER_INTEGER": 0, "NUMBER_DOUBLE": 0}
form = {name: blank[each["parameterType"]] for name, each in spec["root"]["inputDefinitions"]["parameters"].items()}
form |= {"data": "s3://scans/liver", "model_name": "liver", "gpu_pool": "gke", "gpu_count": "2", "kfp_run": "1"}
request = json.dumps({"inputs": {"parameterValues": form}, "outputs": {"outputFile": "/tmp/outputs.json"}})
print(*container["command"], *(request if word == "{{$}}" else word for word in container["args"]), sep="\0", end="\0")
PYTHON
)
container=$(buildah from --pull-never localhost/scanloom:cpu)
buildah run "$container" -- "${command[@]}" >/dev/null
buildah run "$container" -- sh -c 'id; cat /tmp/outputs.json; echo'
buildah run "$container" -- scanloom demo
