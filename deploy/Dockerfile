# From the project's root: docker build -f deploy/Dockerfile -t sayso .
FROM python:3.14-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/sayso \
    && /opt/sayso/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[postgres]"

FROM python:3.14-slim-trixie
COPY --from=build /opt/sayso /opt/sayso
RUN useradd --uid 1000 --create-home sayso \
    && install -d -o sayso -m 700 /data /data/sayso /home/sayso/.cache
# The data folder is /data/sayso for every subcommand.
ENV PATH=/opt/sayso/bin:$PATH XDG_DATA_HOME=/data
USER sayso
WORKDIR /etc/sayso
VOLUME /data /home/sayso/.cache
EXPOSE 8000
# The first start downloads the models.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["sayso"]
CMD ["serve"]
