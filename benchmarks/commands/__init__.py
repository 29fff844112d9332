"""Times whole `course` commands beside the tools that they replace."""
