# Two servers on one PostgreSQL, for a proxy on this computer. docs/deployment.md explains it.
name: zadan

services:
  one: &server
    build: .
    ports: ["127.0.0.1:8787:8787"]
    env_file: .env
    environment:
      ZADAN_DB: postgresql://zadan@database/zadan
      PGPASSWORD: ${PGPASSWORD:?Put a password for the database in .env}
      ZADAN_TOKEN: ${ZADAN_TOKEN:?Put a long random token for the owner in .env}
    volumes: ["home:/data"]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped
    stop_grace_period: 30s # A server drains for up to 25.

  two:
    <<: *server
    ports: ["127.0.0.1:8788:8787"]

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: zadan
      POSTGRES_PASSWORD: ${PGPASSWORD}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      # By TCP, because the server that first sets the database up listens only on a socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "zadan"]
      interval: 2s
      start_period: 60s
    restart: unless-stopped

volumes:
  home:
  database:
