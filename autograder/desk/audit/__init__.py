"""Leads for a person: marks worth a second look, and work that is alike. They change no score."""
