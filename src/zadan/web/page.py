"""The one page, and signing in to it."""

from urllib.parse import parse_qsl

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from zadan.engine import acting
from zadan.features import people
from zadan.values.errors import NotFound
from zadan.web import access, assets, strings
from zadan.web.endpoint import MAX_BODY, read_chunks
from zadan.web.site import Site

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("zadan.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


async def home(request: Request) -> Response:
    """Show the page, or sign the browser in with a token or an invitation."""
    site: Site = request.app.state.site
    if request.method == "POST":
        return await _take_form(request, site)
    # Another site can send a browser to any address, so only the owner's own token works in one.
    token = request.query_params.get("token")
    if token and access.is_owners(site, token):
        return _signed_in(request, site, token)
    code = request.query_params.get("invitation")
    # It takes a click, since a messenger's preview of the link would use the invitation up.
    if code and (invitee := await people.invitee(site.database, code)):
        return _render(request, "invitation.html", 200, name=invitee.name, code=code)
    if request.scope["visit"] is None:
        return _refusal(request, "spent_invitation" if code else None if token is None else "wrong_token")
    return _render(request, "page.html", 200, modules_for=assets.modules_for, role=await _role(site))


async def _take_form(request: Request, site: Site) -> Response:
    body = b"".join([chunk async for chunk in read_chunks(request, MAX_BODY)])
    form = dict(parse_qsl(body.decode(errors="replace")))
    try:
        if "invitation" in form:
            return _signed_in(request, site, await people.join(site.database, form["invitation"]))
    except NotFound:
        return _refusal(request, "spent_invitation")
    token = form.get("token", "").strip()
    is_known = await access.holder_of(site, token)
    return _signed_in(request, site, token) if is_known else _refusal(request, "wrong_token")


async def _role(site: Site) -> str:
    """Say whom the page is for. Somebody "alone" is shown nothing about accounts."""
    if acting.account():
        return "invited"
    is_open = site.host not in ("127.0.0.1", "::1", "localhost") or await people.everyone(site.database)
    return "owner" if is_open else "alone"


def _signed_in(request: Request, site: Site, token: str) -> Response:
    response = RedirectResponse("/", 303)  # Takes the token out of the address bar.
    access.sign_in(response, site, token, secure=request.url.scheme == "https")
    return response


def _refusal(request: Request, problem: str | None) -> Response:
    return _render(request, "sign_in.html", 401, problem=problem)


def _render(request: Request, template: str, status: int, **values: object) -> Response:
    cookies = request.cookies
    language = strings.language_for(
        cookies.get("zadan-language", ""), request.headers.get("accept-language", "")
    )
    theme = cookies.get("zadan-theme") if cookies.get("zadan-theme") in ("light", "dark") else "auto"
    html = _templates.get_template(template).render(
        t=strings.STRINGS[language], language=language, languages=strings.LANGUAGES, theme=theme, **values
    )
    return HTMLResponse(html, status)
