"""Canvas without files: `course pull` and `course push`, through its REST API."""

TOKEN_VARIABLE = "CANVAS_API_TOKEN"
