# A team instance on Postgres. See docs/hosting.md.
services:
  switchback:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 20s
    ports:
      - 127.0.0.1:7420:7420
    environment:
      SWITCHBACK_TEAM: "1"
      SWITCHBACK_PUBLIC_URL: ${SWITCHBACK_PUBLIC_URL:-http://localhost:7420/}
      SWITCHBACK_DATABASE_URL: postgres://switchback:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/switchback
      SWITCHBACK_METRICS_TOKEN: ${SWITCHBACK_METRICS_TOKEN:-}
    ulimits:
      nofile: 65536
    volumes:
      - data:/data
      - workspaces:/workspaces
      - backups:/backups
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    # No newer than the image's pg_dump.
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: switchback
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, switchback]
      interval: 5s
      retries: 12

volumes:
  data:
  workspaces:
  backups:
  postgres:
