"""Errors as HTTP answers, in the shape that OpenAI's clients also understand."""

from http import HTTPStatus

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from zadan.values.errors import Forbidden, ModelError, NotFound, OverLimit, StoreError, ZadanError
from zadan.web.responses import json_response

_STATUSES = {Forbidden: 403, NotFound: 404, OverLimit: 429, ModelError: 502, StoreError: 503}


class Refused(ZadanError):
    """A request is turned away with this HTTP status."""

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Problem(Struct):
    message: str
    type: str
    code: str
    param: None = None


class Failure(Struct):
    error: Problem


def status_of(error: ZadanError) -> int:
    if isinstance(error, Refused):
        return error.status
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def failure(error: ZadanError) -> Failure:
    status = status_of(error)
    code = (isinstance(error, Refused) and error.code) or HTTPStatus(status).name.lower()
    return Failure(Problem(str(error), "server_error" if status >= 500 else "invalid_request_error", code))


def error_response(error: ZadanError) -> Response:
    response = json_response(failure(error), status_of(error))
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, OverLimit):
        response.headers["Retry-After"] = str(error.seconds)
    elif response.status_code == 503:
        response.headers["Retry-After"] = "1"
    return response


async def answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"{request.method} does not work at this address. /api/openapi.json lists the routes."
        error = Refused(error.status_code, message)
    if not isinstance(error, ZadanError):
        error = Refused(500, "zadan itself failed. The server's terminal has the details.")
    return error_response(error)
