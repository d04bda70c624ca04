FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.lock "/src[postgres]" \
    && useradd --create-home --uid 1000 teranga \
    && install -d -o teranga -m 700 /data /home/teranga/.cache

USER teranga
WORKDIR /home/teranga
ENV TERANGA_HOST=0.0.0.0 TERANGA_DATA_DIR=/data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import os, httpx; httpx.get(f'http://127.0.0.1:{os.getenv(\"PORT\", 8000)}/healthz').raise_for_status()"]
CMD ["teranga", "up"]
