"""The style sheet, the script and the icon."""

from typing import Any

from fastapi import Response
from fastapi.staticfiles import StaticFiles


class Assets(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """Kept for a day without asking. Pages put the files' digest in their addresses."""
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "max-age=86400"
        return response
