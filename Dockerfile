FROM python:3.11-slim AS build
RUN python -m venv /opt/alveary
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN /opt/alveary/bin/pip install --no-cache-dir "/source[postgres]"
# With the model in the image, a replica starts at once and calls nothing but its database.
RUN HF_HOME=/models ALVEARY_HOME=/tmp/store /opt/alveary/bin/python -c \
    "import sys; from alveary.services.app import App; sys.exit(App().index.drain())"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home alveary && install -d -o alveary -m 700 /data
COPY --from=build /opt/alveary /opt/alveary
COPY --from=build --chown=alveary /models /opt/models
ENV PATH=/opt/alveary/bin:$PATH HF_HOME=/opt/models ALVEARY_HOME=/data ALVEARY_HOST=0.0.0.0
USER alveary
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8765/readyz')"]
ENTRYPOINT ["alveary"]
CMD ["serve"]
