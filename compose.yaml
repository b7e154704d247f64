# Put POSTGRES_PASSWORD, of letters and digits, in a file named .env beside this one. docs/operating.md has the rest.
services:
  factledger:
    build: .
    init: true
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    env_file: .env
    environment:
      DATABASE_URL: postgresql://factledger:${POSTGRES_PASSWORD:?set it in .env}@postgres/factledger
      REDIS_URL: redis://valkey:6379/0
      FACTLEDGER_ALLOWED_HOSTS: ${FACTLEDGER_ALLOWED_HOSTS:-localhost}
    volumes: ["home:/data", "cache:/cache"]
    depends_on:
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # As the embedded server runs. A failed statement holds documents' text, so it stays out of the log.
    command: >-
      postgres -c shared_buffers=512MB -c maintenance_work_mem=256MB
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 512m
    environment:
      POSTGRES_USER: factledger
      POSTGRES_INITDB_ARGS: -E UTF8 --locale-provider=builtin --locale=C --builtin-locale=C.UTF-8
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U factledger
      interval: 2s
      retries: 60

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Work is recorded in PostgreSQL, so it saves nothing.
    command: ["valkey-server", "--save", ""]
    healthcheck:
      test: valkey-cli ping
      interval: 2s
      retries: 60

volumes:
  home:
  cache:
  database:
