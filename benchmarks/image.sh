#!/usr/bin/env bash
# Builds and pushes the three images, prints their sizes, times a rebuild, and tries the cpu and cuda images. It needs no GPU.
# Usage: benchmarks/image.sh REPOSITORY [options of `scanloom kubeflow build`]
# It needs scanloom's environment and the docker command on the PATH, and a running Docker or podman engine.
# Where no public image can be pulled, make a base image as root, and name it with --base-image:
#   debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm root
#   tar -C root -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - localhost/base:test
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%0R seconds'

# A copy, so that its source can be changed.
mkdir "$work/clone"
cp -r .dockerignore pyproject.toml uv.lock README.md LICENSE docker src "$work/clone"
cd "$work/clone"
echo "== Build and push"
time scanloom kubeflow build "$@" >/dev/null
echo "== Build and push after a change to the source"
echo "# $work" >>src/scanloom/version.py
time scanloom kubeflow build "$@" >/dev/null

image=$1:$(python -c 'import scanloom; print(scanloom.__version__)')
for target in cpu cuda mlflow; do
  echo "$target: $(docker image inspect --format '{{.Size}}' "$image-$target") bytes unpacked"
done

echo "== Triton, as the image's own user"
mkdir -m 777 "$work/driver"
docker run --rm --interactive --network host --volume "$work/driver:/usr/local/nvidia/lib64" "$image-cuda" python - <<'PYTHON'
import os
import subprocess

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia import driver
from triton.compiler import ASTSource
from triton.runtime.build import compile_so_from_file

from scanloom.optim import fused_cuda


def write_driver(functions):
    """A stand-in for NVIDIA's driver library, where GKE mounts the real one."""
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", "/usr/local/nvidia/lib64/libcuda.so.1"]
    subprocess.run(command, input="".join(f"int {name}() {{ return 100; }}\n" for name in functions), text=True, check=True)


write_driver([])
module = compile_so_from_file(
    f"{driver.dirname}/driver.c", "probe", driver.library_dirs(), driver.include_dirs, driver.libraries
)
write_driver(name for name in subprocess.check_output(["nm", "-uj", module], text=True).split() if name.startswith("cu"))
driver.CudaUtils()
print(f"User {os.getuid()} built and loaded Triton's C module")

pointers = {"table": "*i64", "blocks": "*i64", "old": "*fp32", "new": "*fp32"}
variants = [(fused_cuda._step_dot_gradient, {})]
variants += [(fused_cuda._update, {"takes_secant": a, "is_order_2": b}) for a in (False, True) for b in (False, True)]
for kernel, constants in variants:
    constants["block"] = fused_cuda.BLOCK
    signature = {name: "constexpr" if name in constants else pointers.get(name, "fp32") for name in kernel.arg_names}
    compiled = triton.compile(ASTSource(kernel, signature, constants), target=GPUTarget("cuda", 90, 32))
    print(f"{compiled.name} {constants}: {len(compiled.asm['cubin'])} bytes for sm_90")
PYTHON

echo "== A run on phantoms, with a container for each step"
python -c 'import pathlib, scanloom.data.phantoms as p; p.write_phantoms(pathlib.Path("phantoms"), count=12, shape=(48, 48))'
time XDG_DATA_HOME=$work scanloom run phantoms --out "$work/run" --steps 20 --runner docker --image "$image-cpu"
