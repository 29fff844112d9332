"""Rebuild a cell's outputs from the parts that are known to be safe and well typed."""

import re
from typing import Any

from autograder.safe_html.fragments import PICTURE_TYPES, clean, disarm_tex, is_too_intricate
from autograder.safe_html.markdown import as_html_block, render_markdown

_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_INTERACTIVE = re.compile(r"<(?:script|input|iframe)\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<.* (?:object|at 0x\w+)>")
MAX_PIXELS = 10_000


def safe_output(output: object) -> dict[str, Any] | None:
    """Return a valid output that shows the same, or None for what is no output at all."""
    fields = as_dict(output)
    match kind := fields.get("output_type"):
        case "stream":
            name = "stderr" if fields.get("name") == "stderr" else "stdout"
            return {"output_type": kind, "name": name, "text": as_text(fields.get("text"))}
        case "error":
            lines = fields.get("traceback")
            return {
                "output_type": kind,
                "ename": as_text(fields.get("ename")),
                "evalue": as_text(fields.get("evalue")),
                "traceback": [as_text(line) for line in lines] if isinstance(lines, list) else [],
            }
        case "display_data" | "execute_result":
            data = _safe_bundle(as_dict(fields.get("data")))
            sizes = _picture_sizes(as_dict(fields.get("metadata")), data)
            safe = {"output_type": kind, "data": data, "metadata": sizes}
            if kind == "execute_result":
                safe["execution_count"] = as_count(fields.get("execution_count"))
            return safe
    return None


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_count(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def as_text(value: object) -> str:
    """Read the notebook format's text, a string or a list of them. Lone surrogates become `?`."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode(errors="replace").decode()


def as_base64(value: object) -> str:
    text = "".join(as_text(value).split())
    return text if _BASE64.fullmatch(text) else ""


def _safe_bundle(data: dict[str, Any]) -> dict[str, str]:
    plain = as_text(data.get("text/plain"))
    markdown = as_text(data.get("text/markdown"))
    safe = {
        "text/plain": plain,
        "text/html": _safe_html(as_text(data.get("text/html")), plain),
        "text/markdown": markdown and as_html_block(render_markdown(markdown)),
        "text/latex": disarm_tex(as_text(data.get("text/latex"))),
        **{mime_type: as_base64(data.get(mime_type)) for mime_type in PICTURE_TYPES},
        # Every page shows this as an <img>, where browsers give it no script and no network.
        "image/svg+xml": as_text(data.get("image/svg+xml")),
    }
    shown = {mime_type: content for mime_type, content in safe.items() if content}
    return shown or {"text/plain": "" if "text/plain" in data else "[This output cannot be shown.]"}


def _safe_html(html: str, plain: str) -> str:
    """Give up HTML that makes no sense without script, such as scikit-learn's model diagram."""
    if not html:
        return ""
    is_unfit = _INTERACTIVE.search(html) or is_too_intricate(html)
    if is_unfit and plain and not _PLACEHOLDER.fullmatch(plain):
        return ""
    return clean(html).strip()


def _picture_sizes(metadata: dict[str, Any], data: dict[str, str]) -> dict[str, dict[str, int]]:
    sizes: dict[str, dict[str, int]] = {}
    for mime_type in data.keys() & set(PICTURE_TYPES):
        given = metadata | as_dict(metadata.get(mime_type))
        for side in ("width", "height"):
            if isinstance(pixels := given.get(side), int | float) and 1 <= pixels <= MAX_PIXELS:
                sizes.setdefault(mime_type, {})[side] = round(pixels)
    return sizes
