"""`/settings/team`: accounts, their roles and phones, and invitations."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.console.settings.profile import Posted
from teranga.domain.limits import FieldError
from teranga.domain.phones import canonical_phone
from teranga.review.refusals import ConflictError
from teranga.staff.accounts import folded
from teranga.store.accounts import Role

PATH = "/settings/team"


def team_routes(pages: Pages) -> APIRouter:
    router = APIRouter(prefix=PATH, dependencies=[Depends(pages.owner)])
    acting, accounts = [Depends(pages.acting_agent)], pages.accounts

    def page(request: Request, **values: Any) -> Response:
        return pages.render(
            request, "settings/team.html", here=PATH, team=accounts.listed(), **values
        )

    @router.get("")
    def show(request: Request) -> Response:
        return page(request)

    @router.post("/invite", dependencies=acting)
    def invite(request: Request, role: Annotated[Role, Form()]) -> Response:
        """No redirect: only its hash is kept, so the link can be shown just this once."""
        token = accounts.invite(role, request.state.agent)
        pages.record(request, f"invited_{role}")
        return page(request, link=f"{pages.origin(request)}/join/{token}")

    @router.post("/withdraw", dependencies=acting)
    def withdraw(request: Request) -> Response:
        accounts.withdraw_invitations()
        pages.record(request, "withdrawn")
        return RedirectResponse(PATH, 303)

    @router.post("/change", dependencies=acting)
    def change(request: Request, typed: Posted) -> Response:
        name = typed.get("account", "")
        try:
            change_account(pages, request, name, typed)
        except REFUSED as error:
            return page(
                request, refusal=Refusal.of(error), typed=typed | {"form": f"account-{name}"}
            )
        return RedirectResponse(PATH, 303)

    @router.post("/remove", dependencies=acting)
    def remove(request: Request, account: Annotated[str, Form()]) -> Response:
        _spare_herself(request, account)
        accounts.remove(account)
        pages.record(request, "account_removed", account)
        return RedirectResponse(PATH, 303)

    return router


def change_account(pages: Pages, request: Request, name: str, typed: dict[str, str]) -> None:
    """Change what she changed on her page. A number may be typed as at home."""
    given = {
        field: typed[field].strip()
        for field in ("role", "whatsapp", "telegram", "hours")
        if field in typed and typed[field].strip() != typed.get(f"was.{field}")
    }
    if "role" in given:
        _spare_herself(request, name)
        if given["role"] not in {"owner", "agent"}:
            raise FieldError("role")
    if number := given.get("whatsapp"):
        given["whatsapp"] = canonical_phone(number, pages.profile().country) or number
    pages.accounts.change(name, password := typed.get("password", ""), **given)
    changed = [f"{field} = {value}" for field, value in given.items()]
    if changed := [*changed, "password"] if password else changed:
        pages.record(request, "account_changed", f"{name} : {' ; '.join(changed)}")


def _spare_herself(request: Request, name: str) -> None:
    """So that the shop always has an owner."""
    if folded(name) == folded(request.state.agent):
        raise ConflictError("an owner cannot remove or demote herself")
