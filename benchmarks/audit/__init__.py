"""The audit, on classes with planted copies and planted slips."""
