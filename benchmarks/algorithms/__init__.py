"""Times each algorithm beside R and the best Python libraries."""
