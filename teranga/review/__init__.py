"""The review queue: what may be done to a ticket."""
