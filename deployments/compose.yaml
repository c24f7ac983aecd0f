# SITEPROOF_TOKEN=... docker compose -f deployments/compose.yaml up --build
name: siteproof

x-siteproof: &siteproof
  build:
    context: ..
    dockerfile: deployments/Dockerfile
  init: true
  restart: unless-stopped

services:
  serve:
    <<: *siteproof
    command: siteproof serve --host serve # an address at which the workers can report to Prefect
    env_file:
      - path: ../.env # keys, exits and other settings
        required: false
    environment:
      SITEPROOF_HOME: /data
      SITEPROOF_TOKEN: ${SITEPROOF_TOKEN:?set it to a long random secret}
      SITEPROOF_DASK_ADDRESS: tcp://scheduler:8786
      PREFECT_UI_URL: http://127.0.0.1:4200
    ports: # to reach them from other machines, put a TLS proxy in front
      - 127.0.0.1:8420:8420
      - 127.0.0.1:4200:4200
    volumes:
      - home:/data
    stop_grace_period: 90s
    depends_on:
      - scheduler

  # Dask runs any code that it is sent, so its ports are not published.
  scheduler:
    <<: *siteproof
    command: dask scheduler --port 8786 --no-dashboard

  worker:
    <<: *siteproof
    command: dask worker tcp://scheduler:8786 --nworkers 1 --no-dashboard
    deploy:
      replicas: 2
    depends_on:
      - scheduler

volumes:
  home:
