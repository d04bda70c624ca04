"""The web chat: a page, a script for the shop's site, and the routes that they call."""
