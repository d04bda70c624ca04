"""Builds the parts from the settings: the web app, the worker and the processes of `up`."""
