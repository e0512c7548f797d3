services:
  rps:
    build:
      context: .
      dockerfile: server/Dockerfile
      # Taken from the environment when set; the Dockerfile has the defaults.
      args:
        - BUILD_IMAGE
        - RUNTIME_IMAGE
    ports:
      # RPS_PUBLISH=0.0.0.0:50051 opens the service to other machines.
      - "${RPS_PUBLISH:-127.0.0.1:50051}:50051"
    # RPS_SHARED_KEY=... docker compose up makes it private. The other settings work alike.
    env_file: deploy/settings.env
    volumes:
      - data:/data
    restart: unless-stopped
    # Each call writes a line, and by default Docker keeps them all.
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }
    read_only: true
    cap_drop:
      - ALL

volumes:
  data:
