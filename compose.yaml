# The server on PostgreSQL. docs/postgres.md says how to start it.
name: alveary

services:
  server:
    build: .
    environment:
      ALVEARY_DATABASE_URL: postgresql://alveary@database/alveary
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
      ALVEARY_PUBLIC_URL: ${ALVEARY_PUBLIC_URL:-http://127.0.0.1:8765}
    ports:
      # Only this machine, until a TLS proxy stands in front.
      - 127.0.0.1:8765:8765
    volumes:
      - backups:/data
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 35s

  database:
    image: pgvector/pgvector:pg18
    command: postgres -c shared_buffers=512MB
    environment:
      POSTGRES_USER: alveary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the first start's temporary server listens only on its socket.
      test: pg_isready --host 127.0.0.1 --username alveary
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  backups:
  database:
