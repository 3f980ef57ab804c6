"""What every request must pass, and what every response carries."""

import hmac
import logging
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from edge_tracker.commands import Reply
from edge_tracker.links.messages import as_json

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "edge-tracker",
    "X-Content-Type-Options": "nosniff",
}


def json_response(content: object, status: int = 200) -> web.Response:
    return web.Response(body=as_json(content), status=status, content_type="application/json")


def refusal(status: int, reason: str) -> web.Response:
    return json_response(Reply(ok=False, error=reason), status)


def guard(token: str, public_paths: Collection[str]) -> Middleware:
    """The public paths are the page's own files, which hold nothing about this unit."""
    expected = f"Bearer {token}".encode()

    async def answer(request: web.Request, handler: Handler) -> web.StreamResponse:
        public = request.path in public_paths
        if _from_another_origin(request, public):
            return refusal(403, "requests from other origins are refused")
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not public and not hmac.compare_digest(given, expected):
            response = refusal(401, "the token is missing or wrong: `edge-tracker doctor web` shows the token")
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        try:
            return await handler(request)
        except web.HTTPException as error:
            return refusal(error.status, error.reason.lower())
        except ConnectionError:
            return refusal(400, "the request was cut short")
        except Exception:
            log.exception("the web page could not answer a request")
            return refusal(500, "edge-tracker could not answer: its log says why")

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await answer(request, handler)
        response.headers.update(HEADERS)
        return response

    return middleware


def _from_another_origin(request: web.Request, public: bool) -> bool:
    # Both http and https are accepted, so that a proxy may add TLS.
    host = request.headers.get("Host")
    if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
        return True
    # A link on another site may lead to the page itself.
    return not public and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
