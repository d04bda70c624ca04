"""Reads a customer's message as moves on the catalogue, with no language model."""
