"""Getting messages in: from a program, the API or a provider's webhook."""

from producers.producer import Producer

__all__ = ["Producer"]
