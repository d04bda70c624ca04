"""The overview: how the shop's support is doing, the pause switch and the exports."""

from teranga.console.overview.routes import overview_routes

__all__ = ["overview_routes"]
