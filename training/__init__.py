"""Fits the weights that ship with the local model. Not part of the installed package."""
