# Targets: cpu and cuda for the pipelines' steps, and mlflow for the server. Build from the repository's root.
# Another base image must be Debian or Ubuntu, with Python 3.14, its headers and its venv module.
ARG BASE_IMAGE=python:3.14.8-slim-bookworm@sha256:c8137f4c460908c8763f281c8f22c431eb5c538514ba9553fc3a89c06b7cfb88

FROM ${BASE_IMAGE} AS base
# A mirror of PyPI. A stage sees an argument only if it declares it.
ARG INDEX_URL=""
RUN useradd --uid 10001 --no-create-home --home-dir /tmp scanloom \
    && python3 -m venv /tools \
    && /tools/bin/pip install --no-cache-dir ${INDEX_URL:+--index-url "$INDEX_URL"} uv==0.14.0 \
    && python3 -m venv --without-pip /venv
# USER is for torch and getpass, when the container runs under an id that has no name.
ENV PATH=/venv/bin:$PATH HOME=/tmp USER=scanloom PYTHONUNBUFFERED=1 MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI="" \
    UV_NO_CACHE=1 UV_SYSTEM_CERTS=1 UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /tmp

# The lock as lists of versions and hashes. A list changes only when one of its packages does, so other edits to
# pyproject.toml keep the large layers. A list also installs from a mirror, whereas uv.lock holds PyPI's addresses.
FROM base AS lock
WORKDIR /scanloom
COPY pyproject.toml uv.lock ./
# The locked torch links CUDA's libraries, so only Triton can be left out of the CPU image.
RUN /tools/bin/uv export --quiet --locked --no-annotate --no-header --no-dev --no-emit-project --no-emit-package triton -o shared.txt \
    && /tools/bin/uv export --quiet --locked --no-annotate --no-header --no-dev --only-emit-package triton -o triton.txt \
    && /tools/bin/uv export --quiet --locked --no-annotate --no-header --only-group mlflow-server -o mlflow.txt

FROM base AS project
ARG INDEX_URL=""
WORKDIR /scanloom
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN /tools/bin/uv pip install ${INDEX_URL:+--default-index "$INDEX_URL"} --no-deps --prefix /project .

FROM base AS mlflow
ARG INDEX_URL=""
COPY --from=lock /scanloom/mlflow.txt /tools/
RUN /tools/bin/uv pip install ${INDEX_URL:+--default-index "$INDEX_URL"} --no-deps --require-hashes -r /tools/mlflow.txt
USER 10001:10001
CMD ["mlflow", "--help"]

# The cpu and cuda images share this layer, so a registry stores it once and a node pulls it once.
FROM base AS dependencies
ARG INDEX_URL=""
COPY --from=lock /scanloom/shared.txt /tools/
# pyjpegls has no wheel for this Python, so it is compiled here. The compiler does not stay in the image.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && /tools/bin/uv pip install ${INDEX_URL:+--default-index "$INDEX_URL"} --no-deps --require-hashes -r /tools/shared.txt \
    && apt-get purge --yes --auto-remove g++ \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*

FROM dependencies AS cuda
ARG INDEX_URL=""
# Triton compiles a C module on first use.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
COPY --from=lock /scanloom/triton.txt /tools/
RUN /tools/bin/uv pip install ${INDEX_URL:+--default-index "$INDEX_URL"} --no-deps --require-hashes -r /tools/triton.txt
# GKE mounts the driver's libraries in this folder, where torch and Triton would not look.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
COPY --from=project /project /venv
USER 10001:10001
CMD ["scanloom", "--help"]

FROM dependencies AS cpu
COPY --from=project /project /venv
USER 10001:10001
CMD ["scanloom", "--help"]
