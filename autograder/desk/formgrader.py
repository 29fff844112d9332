"""Open nbgrader's Formgrader on a course."""

import secrets
import subprocess
import sys
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from nbgrader.apps.api import NbGraderAPI
from traitlets.config import Config

from autograder.store.course import Course


def prepare_formgrader(
    course: Course, assignment: str | None, *, port: int, open_browser: bool
) -> tuple[ServerApp, str]:
    """Return a server that listens on this machine only, and the address to open, with its token.

    Formgrader reads `nbgrader_config.py` from the working directory.
    """
    page = f"/formgrader/gradebook/{quote(assignment)}" if assignment else "/formgrader/gradebook"
    token = secrets.token_hex(24)
    config = Config()
    # Formgrader would set the login cookie for its first page alone.
    config.IdentityProvider.cookie_options = {"path": "/"}
    config.HTMLExporter.preprocessors = ["autograder.safe_html.preprocessor.Defuse"]
    config.GenerateFeedback.preprocessors = [
        "nbgrader.preprocessors.GetGrades",
        "autograder.feedback.WithholdHiddenTests",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
    NbGraderAPI.autograde = _grade_in_the_sandbox  # It has no setting for another grader.
    server = ServerApp.instance(config=config)
    # On the command line these outrank any Jupyter configuration that would open the server up.
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.base_url": "/",
        "ServerApp.root_dir": course.root,
        "ServerApp.default_url": page,
        "ServerApp.open_browser": open_browser,
        "ServerApp.allow_root": True,
        "ServerApp.answer_yes": True,
        "Application.log_level": "ERROR",
        "ServerApp.jpserver_extensions": "nbgrader.server_extensions.formgrader=True",
        "IdentityProvider.token": token,
    }
    server.initialize([f"--{name}={value}" for name, value in options.items()])
    # Every page looks for JupyterHub's exchange folder, which marking does not need.
    server.log.addFilter(lambda record: not str(record.msg).startswith("Unwritable directory"))
    return server, f"{server.connection_url.rstrip('/')}{page}?token={token}"


def _grade_in_the_sandbox(_api: NbGraderAPI, assignment: str, student: str) -> dict[str, object]:
    """Serve the Autograde button, which would otherwise run a student's code as the instructor."""
    command = ["grade", "--force", f"--student={student}", "--", assignment]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "autograder", *command], capture_output=True, text=True
    )
    return {"success": done.returncode == 0, "log": done.stdout + done.stderr}
