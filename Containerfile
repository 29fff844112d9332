# The `course` command on Linux, for a machine that has no sandbox of its own. See docs/platforms.md.
FROM python:3.11-slim

COPY pyproject.toml requirements.lock README.md LICENSE /source/
COPY autograder /source/autograder
COPY course_utils /source/course_utils
COPY notebooks /source/notebooks
# The source holds the solutions, but no kernel can read it: the sandbox shows only what is installed.
RUN pip install --no-cache-dir --constraint /source/requirements.lock /source

# Whatever user it runs as needs a name, and a home for caches.
RUN mkdir -m 777 /home/instructor /course
ENV USER=instructor HOME=/home/instructor
USER 1000
WORKDIR /course
ENTRYPOINT ["course"]
