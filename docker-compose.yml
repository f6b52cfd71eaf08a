# A clinic's install. Run `deploy/make-env DOMAIN` first; docs/deployment.md has the steps.
name: lusweb

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-lusweb: &lusweb
  <<: *service
  build: { context: ., target: "${LUSWEB_IMAGE:-app}" }
  user: "10001"
  environment:
    LUSWEB_URL: https://${LUSWEB_DOMAIN:?run deploy/make-env}
    LUSWEB_SECRET_KEY: ${LUSWEB_SECRET_KEY:?run deploy/make-env}
    LUSWEB_DATABASE_URL: postgres://lusweb:${POSTGRES_PASSWORD:?run deploy/make-env}@postgres:5432/lusweb
    LUSWEB_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/make-env}@redis:6379/0
    LUSWEB_S3_URL: http://s3:8333
    LUSWEB_S3_BUCKET: lusweb
    LUSWEB_S3_KEY_ID: lusweb
    LUSWEB_S3_SECRET: ${S3_SECRET:?run deploy/make-env}
    LUSWEB_LOG_LEVEL: INFO
    LUSWEB_INTERNAL_HOSTS: web web-2
    LUSWEB_DICOM_HOST: 0.0.0.0
    LUSWEB_DICOM_CERTIFICATE: /tls/certificate.pem
    LUSWEB_DICOM_KEY: /tls/key.pem
    # No web process's port is published, so only the proxy can set forwarding headers.
    FORWARDED_ALLOW_IPS: "*"
    # These are passed on from .env, if they are in it.
    LUSWEB_METRICS_TOKEN:
    LUSWEB_TIME_ZONE:
    LUSWEB_IDLE_MINUTES:
    LUSWEB_NURSE_IDLE_MINUTES:
    LUSWEB_MAIL_FROM:
    LUSWEB_SMTP_HOST:
    LUSWEB_SMTP_PORT:
    LUSWEB_SMTP_USER:
    LUSWEB_SMTP_PASSWORD:
    LUSWEB_SMTP_TLS:
    LUSWEB_OUTBOUND_HOSTS:
    LUSWEB_PUSH_SERVICES:
    LUSWEB_SSO_TRUSTED_ISSUERS:
    LUSWEB_DICOM_PORT:
    LUSWEB_DICOM_AE_TITLE:
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD-SHELL, 'test -n "$$(find "$$LUSWEB_DATA/alive" -mmin -2)"']
    start_period: 60s

x-web: &web
  <<: *lusweb
  command: [lusweb, web, --host=0.0.0.0, --port=8000]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
    interval: 10s
    start_period: 60s

services:
  proxy:
    <<: *service
    build: { context: ., target: proxy }
    user: "10001"
    cap_add: [NET_BIND_SERVICE] # The image's binary asks for it, and will not start without.
    environment:
      LUSWEB_DOMAIN: ${LUSWEB_DOMAIN:?run deploy/make-env}
    ports: ["${LUSWEB_BIND:-127.0.0.1}:80:8080", "${LUSWEB_BIND:-127.0.0.1}:443:8443"]
    volumes: ["certificates:/data"]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8443"]

  migrate:
    <<: *lusweb
    command: [lusweb, migrate]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }

  web: *web
  web-2: *web

  worker:
    <<: *lusweb
    command: [lusweb, worker, --threads=2]
    deploy: { replicas: 2 }

  job-worker:
    <<: *lusweb
    command: [lusweb, worker, --queue=jobs]

  gpu-worker:
    <<: *lusweb
    profiles: [gpu]
    build: { context: ., target: gpu }
    command: [lusweb, worker, --device=cuda]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  sweeper:
    <<: *lusweb
    command: [lusweb, sweeper]

  listener:
    <<: *lusweb
    profiles: [dicom]
    command: [lusweb, listener]
    ports: ["${LUSWEB_BIND:-127.0.0.1}:${LUSWEB_DICOM_PORT:-2762}:${LUSWEB_DICOM_PORT:-2762}"]
    volumes: ["/etc/lusweb/dicom:/tls:ro"]

  postgres:
    <<: *service
    image: postgres:17-bookworm
    user: postgres
    shm_size: 256m
    environment:
      POSTGRES_USER: lusweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
      POSTGRES_INITDB_ARGS: --data-checksums
    # By default a failed statement is logged with its values, which may be a patient's.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=lusweb]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7.2-bookworm
    user: redis
    # It holds only hints, which the sweeper sends again, so it saves nothing.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/make-env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/make-env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  s3:
    <<: *service
    build: { context: ., target: s3 }
    user: "10001"
    # Its master, volume and filer servers ask for no password, so only S3 leaves loopback.
    command:
      - weed
      - -logtostderr=true
      - server
      - -dir=/store
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.volumeSizeLimitMB=256
      - -master.garbageThreshold=0.05
      - -volume.max=0
      - -volume.preStopSeconds=0 # Its default pause would use up the time that Docker allows it to stop.
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      # The image's own filer.toml keeps the index of files in /data, which is not our volume.
      WEED_LEVELDB2_DIR: /store/filerldb2
      AWS_ACCESS_KEY_ID: lusweb
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run deploy/make-env}
    volumes: ["files:/store"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

volumes:
  certificates:
  database:
  files:
