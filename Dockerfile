# Any glibc image with Python 3.11 or later, and its venv module, will do as the base.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV UV_PROJECT_ENVIRONMENT=/opt/radiofix UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
RUN python3 -m venv /opt/tools && /opt/tools/bin/pip install --no-cache-dir uv==0.14.0
WORKDIR /source
# The dependencies have a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock ./
RUN /opt/tools/bin/uv sync --locked --no-dev --no-install-project
COPY . .
RUN /opt/tools/bin/uv sync --locked --no-dev --no-editable \
    && find /opt/radiofix -type d -path "*/numpy/*" -name tests -prune -exec rm -r {} +

FROM build AS build-trainer
RUN /opt/tools/bin/uv sync --locked --no-dev --no-editable --extra train

FROM ${BASE} AS runtime
RUN useradd --uid 10001 --no-create-home radiofix && install -d -o radiofix /bundles
ENV PATH=/opt/radiofix/bin:$PATH HOME=/tmp ORT_DISABLE_TELEMETRY=1
USER 10001
ENTRYPOINT ["radiofix"]

FROM runtime AS trainer
COPY --from=build-trainer /opt/radiofix /opt/radiofix

FROM runtime AS service
COPY --from=build /opt/radiofix /opt/radiofix
# On this address it starts only with RADIOFIX_API_KEY or RADIOFIX_ALLOW_UNAUTHENTICATED.
ENV RADIOFIX_HOST=0.0.0.0 RADIOFIX_PORT=8000
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=20s CMD ["python", "-c", "\
import http.client, os; \
probe = http.client.HTTPConnection('127.0.0.1', int(os.environ['RADIOFIX_PORT'])); \
probe.request('GET', '/healthz'); \
raise SystemExit(probe.getresponse().status != 200)"]
CMD ["serve"]
