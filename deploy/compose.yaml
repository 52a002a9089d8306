# One Linux host, with PostgreSQL, Redis and HTTPS. Copy example.env to .env first; docs/deploying.md has the steps.
#
# Fallwatch and Caddy use the host's network, because phones send video over UDP to ports that Docker cannot map.
# Only Caddy takes TCP connections from other computers.
name: fallwatch

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-fallwatch: &fallwatch
  <<: *service
  image: fallwatch-local
  pull_policy: never
  network_mode: host
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file: .env
  environment: &addresses
    FALLWATCH_URL: https://${DOMAIN:?Set DOMAIN in .env}
    DATABASE_URL: postgresql://fallwatch:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@127.0.0.1:15432/fallwatch
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@127.0.0.1:16379/0
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  migrate:
    <<: *fallwatch
    build:
      context: ..
      args:
        EXTRAS: ${EXTRAS:-}
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  web:
    <<: *fallwatch
    command: [web, --port, "8000"]
    environment:
      <<: *addresses
      FALLWATCH_METRICS: ${METRICS_HOST:+${METRICS_HOST}:9101}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz?alive', timeout=5)"]
      start_period: 30s

  cameras:
    <<: *fallwatch
    command: [cameras, --name, main, --port, "8001"]
    environment:
      <<: *addresses
      FALLWATCH_METRICS: ${METRICS_HOST:+${METRICS_HOST}:9102}

  worker:
    <<: *fallwatch
    command: [worker]
    environment:
      <<: *addresses
      FALLWATCH_METRICS: ${METRICS_HOST:+${METRICS_HOST}:9103}

  beat:
    <<: *fallwatch
    command: [beat]
    environment:
      <<: *addresses
      FALLWATCH_METRICS: ${METRICS_HOST:+${METRICS_HOST}:9104}

  caddy:
    <<: *service
    image: caddy:2
    network_mode: host
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  postgres:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: fallwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    ports: ["127.0.0.1:15432:5432"]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because on a first start a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fallwatch]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7.2
    # Nothing in Redis needs to outlast a restart.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD}"]
    ports: ["127.0.0.1:16379:6379"]

volumes:
  cache:
  certificates:
  data:
  database:
