FROM python:3.11-slim-bookworm

# The server serves a container that has no DATABASE_URL, and pg_dump serves `jotnow backup`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-15 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/jotnow jotnow

COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

USER jotnow
ENV JOTNOW_DATA_DIR=/var/lib/jotnow
VOLUME /var/lib/jotnow
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["jotnow"]
CMD ["serve", "--host", "0.0.0.0"]
