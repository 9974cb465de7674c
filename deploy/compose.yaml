# docs/operations.md says how to set the secrets, start this and make the first lead.
name: crowdqc

x-app: &app
  image: crowdqc
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  volumes: ["data:/var/lib/crowdqc"]
  # Any other setting in that file, such as EMAIL_HOST or LOG_LEVEL, is passed on.
  env_file: [{path: .env, required: false}]
  environment:
    SECRET_KEY: ${SECRET_KEY:?Set it in deploy/.env}
    DJANGO_DB: default
    POSTGRE_HOST: postgres
    POSTGRE_PORT: "5432"
    POSTGRE_NAME: crowdqc
    POSTGRE_USER: crowdqc
    POSTGRE_PASSWORD: ${POSTGRE_PASSWORD:?Set it in deploy/.env}
    CROWDQC_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env}@redis:6379/0
    CROWDQC_METRICS_TOKEN: ${CROWDQC_METRICS_TOKEN:-}
    CROWDQC_BULK_JOBS: ${CROWDQC_BULK_JOBS:-1}
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-2}
    LABEL_STUDIO_HOST: ${LABEL_STUDIO_HOST:-http://localhost:8080}
    CSRF_TRUSTED_ORIGINS: ${LABEL_STUDIO_HOST:-http://localhost:8080}
    SESSION_COOKIE_SECURE: ${SESSION_COOKIE_SECURE:-0}
    DISABLE_SIGNUP_WITHOUT_LINK: "true"

x-background: &background
  <<: *app
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test: ["CMD-SHELL", "find /tmp/alive -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 60s

services:
  migrate:
    <<: *app
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: ["crowdqc", "migrate"]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *app
    command: ["gunicorn", "--config", "/etc/crowdqc/gunicorn.conf.py"]
    # This machine only. Put a proxy that speaks HTTPS in front.
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health/', timeout=5)
      interval: 15s
      start_period: 60s

  worker:
    <<: *background
    command: ["crowdqc", "worker", "--no-scheduler", "--alive-file", "/tmp/alive"]
    deploy: {replicas: 2}

  scheduler:
    <<: *background
    command: ["crowdqc", "scheduler", "--alive-file", "/tmp/alive"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_DB: crowdqc
      POSTGRES_USER: crowdqc
      POSTGRES_PASSWORD: ${POSTGRE_PASSWORD:?Set it in deploy/.env}
    healthcheck:
      # Over TCP, since the image's first, temporary server listens only on a socket.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-p", "5432", "-U", "crowdqc"]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing is saved: the database says what is due, and a lost message is sent again.
    command: ["redis-server", "--port", "6379", "--save", "", "--requirepass", "${REDIS_PASSWORD:?Set it in deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in deploy/.env}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

volumes:
  data:
  postgres:
