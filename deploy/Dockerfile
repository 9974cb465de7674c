# From the repository's root: docker build -f deploy/Dockerfile -t crowdqc .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY crowdqc_plugin crowdqc_plugin
COPY django_app django_app
COPY workers workers
RUN python -m venv /opt/crowdqc && /opt/crowdqc/bin/pip install --no-cache-dir .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /var/lib/crowdqc crowdqc
COPY --from=build /opt/crowdqc /opt/crowdqc
COPY deploy/gunicorn.conf.py /etc/crowdqc/gunicorn.conf.py
ENV PATH=/opt/crowdqc/bin:$PATH
ENV PYTHONUNBUFFERED=1
ENV DJANGO_SETTINGS_MODULE=crowdqc_django.settings
ENV LABEL_STUDIO_BASE_DATA_DIR=/var/lib/crowdqc
ENV DISABLE_SIGNUP_WITHOUT_LINK=true
ENV CROWDQC_BIND=0.0.0.0:8080
# Workers already run side by side, and more threads in each would fight for the same cores.
ENV OPENBLAS_NUM_THREADS=1
USER crowdqc
WORKDIR /var/lib/crowdqc
VOLUME /var/lib/crowdqc
EXPOSE 8080
CMD ["gunicorn", "--config", "/etc/crowdqc/gunicorn.conf.py"]
