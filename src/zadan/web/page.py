"""The one page, its files, and signing in to it."""

from pathlib import Path
from urllib.parse import parse_qs

import jinja2
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope

from zadan.web import access, strings
from zadan.web.endpoint import MAX_BODY, read_chunks
from zadan.web.site import Site

STATIC = Path(__file__).with_name("static")

_MODULES = sorted(file.relative_to(STATIC).as_posix() for file in STATIC.rglob("*.js"))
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
    """Show the page, or sign the browser in with the token from the address or the form."""
    site: Site = request.app.state.site
    token = request.query_params.get("token")
    if request.method == "POST":
        form = b"".join([chunk async for chunk in read_chunks(request, MAX_BODY)])
        token = "".join(parse_qs(form.decode(errors="replace")).get("token", [])).strip()
    if token and access.holder_of(site, token):
        response = RedirectResponse("/", 303)  # Takes the token out of the address bar.
        access.sign_in(response, token, secure=request.url.scheme == "https")
        return response
    if request.scope["visit"] is None:
        return _render(request, "sign_in.html", 401, is_wrong=token is not None)
    return _render(request, "page.html", 200, modules=_MODULES)


def static_files() -> ASGIApp:
    return GZipMiddleware(_Files(directory=STATIC), compresslevel=5)


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # Kept, but checked, so an upgrade shows at once.
        if path.endswith(".js"):  # Windows may have another type on record, and modules need this one.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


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
