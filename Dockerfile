FROM python:3.14-slim AS build
# Add `--extra speech` for voice, and `--extra japanese` for readings.
ARG EXTRAS="--extra postgres"
ENV UV_PROJECT_ENVIRONMENT=/opt/zadan UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
RUN pip install --no-cache-dir uv
WORKDIR /source
# The libraries get a layer of their own, which a change to zadan leaves alone.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY . .
RUN uv sync --frozen --no-dev --no-editable $EXTRAS

FROM python:3.14-slim
# The embedded model needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --create-home --home-dir /data zadan
COPY --from=build /opt/zadan /opt/zadan
ENV PATH=/opt/zadan/bin:$PATH ZADAN_HOME=/data
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8787/readyz')"]
ENTRYPOINT ["zadan"]
CMD ["serve", "--host", "0.0.0.0", "--json-logs"]
