# Built from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
RUN python -m venv /opt/sixmax
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY schemas schemas
COPY poker poker
COPY actors actors
COPY sixmax sixmax
RUN /opt/sixmax/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/sixmax /opt/sixmax
RUN useradd --create-home --uid 10001 sixmax && install -d -o sixmax -m 700 /data
USER sixmax
# `sixmax status` and the other commands find ./sixmax-data from here with no options.
WORKDIR /data
# The code is compiled for the processor that runs it, so the cache belongs with the data.
ENV PATH=/opt/sixmax/bin:$PATH SIXMAX_CACHE_DIR=/data/cache
ENTRYPOINT ["sixmax"]
CMD ["play"]
