# From the root of the repository: docker build --file deploy/Dockerfile --tag prloop .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/prloop \
 && /opt/prloop/bin/pip install --no-cache-dir --constraint constraints.txt ".[serve,kubernetes]"

FROM python:3.11-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git tini \
 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --create-home prloop \
 && install --directory --owner prloop --group prloop /var/lib/prloop
COPY --from=build /opt/prloop /opt/prloop
ENV PATH=/opt/prloop/bin:$PATH PRLOOP_HOME=/var/lib/prloop PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8080
# tini reaps what an agent leaves behind, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "prloop"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
