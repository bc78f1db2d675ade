# Untested: no Docker engine was at hand where this was written. See docs/operations.md.
FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir "/source[run]" \
    && useradd --uid 10001 --create-home skillpick \
    && install --directory --owner skillpick /data /cache

USER 10001
ENV SKILLPICK_CACHE_DIR=/cache
# Both default models go into the image, so that a replica starts without the network.
RUN cd /source/examples/workplace \
    && skillpick route -c skills "hello" \
    && skillpick route -c skills "你好"

WORKDIR /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["skillpick"]
CMD ["serve", "--host", "0.0.0.0"]
