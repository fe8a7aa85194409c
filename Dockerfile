FROM rust:1.100-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends binaryen \
    && rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --locked --release --package switchback && cp target/release/switchback /switchback

FROM debian:trixie-slim
# The agent's commands run in this image: add your projects' toolchains here.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 switchback \
    && install -d -o switchback -g switchback -m 700 /data /backups /workspaces /project
COPY --from=build /switchback /usr/local/bin/switchback

USER 1000:1000
WORKDIR /project
ENV SWITCHBACK_HOST=0.0.0.0 \
    SWITCHBACK_DATA_DIR=/data \
    SWITCHBACK_WORKSPACES_DIR=/workspaces \
    SWITCHBACK_NO_OPEN=1 \
    SWITCHBACK_LOG=info \
    SWITCHBACK_LOG_FORMAT=json
VOLUME ["/data", "/workspaces"]
EXPOSE 7420
HEALTHCHECK CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${SWITCHBACK_PORT:-7420}/healthz" || exit 1
ENTRYPOINT ["switchback"]
CMD ["serve"]
