"""The marking desk beside Formgrader, on real answers."""
