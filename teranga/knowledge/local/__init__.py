"""The local model: routes a message and finds its answer, with no hosted model."""
