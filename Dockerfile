FROM python:3.12-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/factledger uv sync --frozen --no-dev --no-editable

FROM python:3.12-slim-bookworm
# The local model needs OpenMP.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home factledger \
    && install -d -o factledger -m 700 /data /cache
COPY --from=build /opt/factledger /opt/factledger
ENV PATH=/opt/factledger/bin:$PATH FACTLEDGER_HOME=/data FACTLEDGER_CACHE=/cache FACTLEDGER_LOG_FORMAT=json
USER factledger
WORKDIR /data
VOLUME /data /cache
EXPOSE 8000
HEALTHCHECK --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["factledger"]
CMD ["serve", "--host", "0.0.0.0"]
