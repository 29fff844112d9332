"""The course folder, the gradebook and the records. No other room writes them."""
