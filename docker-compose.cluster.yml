# Three replicas on PostgreSQL, behind HAProxy: docker compose -f docker-compose.cluster.yml up
x-replica: &replica
  build:
    context: .
    dockerfile: server/Dockerfile
    args:
      - BUILD_IMAGE
      - RUNTIME_IMAGE
  env_file: deploy/settings.env
  environment:
    - RPS_DATABASE=postgres://rps@postgres/rps
    - PGPASSWORD=${RPS_DATABASE_PASSWORD:-rps}
    - RPS_METRICS_LISTEN=0.0.0.0:9090
    # Only the proxy can reach a replica, and it overwrites x-forwarded-for.
    - RPS_TRUSTED_PROXY=0.0.0.0/0,::/0
    # A replica that is told to stop serves for longer than the proxy takes to notice.
    - RPS_SHUTDOWN_DELAY=${RPS_SHUTDOWN_DELAY:-3s}
  networks: [front, back]
  depends_on: [postgres]
  restart: unless-stopped
  # Each call writes a line, and by default Docker keeps them all.
  logging: &bounded-log
    driver: json-file
    options: { max-size: 10m, max-file: "3" }
  read_only: true
  cap_drop: [ALL]

services:
  rps1: *replica
  rps2: *replica
  rps3: *replica

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      - POSTGRES_USER=rps
      - POSTGRES_PASSWORD=${RPS_DATABASE_PASSWORD:-rps}
    volumes:
      # From version 18 on, the image wants this at /var/lib/postgresql.
      - postgres:/var/lib/postgresql/data
    networks: [back]
    stop_signal: SIGINT
    restart: unless-stopped
    logging: *bounded-log

  proxy:
    image: ${HAPROXY_IMAGE:-haproxy:lts}
    command: [haproxy, -W, -db, -f, /etc/rps/haproxy.cfg]
    volumes:
      - ./deploy/haproxy.cfg:/etc/rps/haproxy.cfg:ro
    ports:
      - "${RPS_PUBLISH:-127.0.0.1:50051}:50051"
    networks: [front]
    stop_signal: SIGTERM
    restart: unless-stopped
    logging: *bounded-log

networks:
  front:
  back:
    internal: true

volumes:
  postgres:
