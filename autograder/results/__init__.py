"""Where each student stands, read from the gradebook and the records."""
