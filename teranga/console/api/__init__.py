"""The `/v1` routes with which programs work the review queue."""
