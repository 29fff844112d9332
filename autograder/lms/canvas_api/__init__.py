"""Canvas without files: `course pull` and `course push`, through its REST API."""
