"""What the sandboxes of all systems share, and macOS's own. Linux's is beside its warm process."""
