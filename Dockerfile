# `app` and `gpu` are lusweb. The others are stock images, set up to run without root.

FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home lusweb \
    && install -d -o lusweb -m 700 /data
ENV LUSWEB_DATA=/data PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE /src/
COPY inference /src/inference
COPY lusweb /src/lusweb
COPY frontend /src/frontend
COPY templates /src/templates
RUN pip install --constraint /src/constraints.txt /src
WORKDIR /data

FROM base AS gpu
# The two builds of ONNX Runtime install the same module, and only this one can find text on a GPU.
RUN pip install --constraint /src/constraints.txt "/src[train]" \
    && pip uninstall --yes onnxruntime \
    && pip install "$(sed -n 's/^onnxruntime==/onnxruntime-gpu==/p' /src/constraints.txt)"
USER 10001

FROM caddy:2.11 AS proxy
COPY deploy/Caddyfile /etc/caddy/Caddyfile
RUN chown -R 10001 /data /config /etc/caddy
USER 10001

FROM chrislusf/seaweedfs:4.18 AS s3
RUN apk add --no-cache e2fsprogs-extra && mkdir /store && chown 10001 /store
USER 10001
# SeaweedFS answers before its data is on disk. Files made in a folder with this flag are written
# synchronously, so a power cut cannot lose a clip that a nurse's phone has already dropped.
ENTRYPOINT ["sh", "-c", "chattr +S /store && exec \"$@\"", "--"]

FROM base AS app
USER 10001
CMD ["lusweb", "serve"]
