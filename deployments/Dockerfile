# From the project's root: docker build -f deployments/Dockerfile -t siteproof .
FROM python:3.11-slim AS build
COPY . /src
RUN python -m venv /opt/siteproof && /opt/siteproof/bin/pip install --no-cache-dir -c /src/constraints.txt "/src[dask]"

FROM python:3.11-slim
COPY --from=build /opt/siteproof /opt/siteproof
RUN useradd --create-home siteproof && install -d -m 700 -o siteproof -g siteproof /data
USER siteproof
WORKDIR /home/siteproof
ENV PATH=/opt/siteproof/bin:$PATH SITEPROOF_HOME=/data
VOLUME /data
EXPOSE 8420 4200
CMD ["siteproof", "serve", "--host", "0.0.0.0"]
