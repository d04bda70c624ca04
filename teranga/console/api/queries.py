"""Refuses a query parameter that its route does not take."""

from fastapi import Request
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError


async def known_query(request: Request) -> None:
    """A dependency for a whole router. A misspelt filter would otherwise list everything."""
    unknown = request.query_params.keys() - _taken_by(request.scope["route"].dependant)
    if unknown:
        raise RequestValidationError(
            [{"loc": ("query", name), "msg": "Unknown parameter"} for name in sorted(unknown)]
        )


def _taken_by(dependant: Dependant) -> set[str]:
    own = {field.alias for field in dependant.query_params}
    return own.union(*map(_taken_by, dependant.dependencies))
