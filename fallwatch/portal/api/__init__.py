"""The REST API. See docs/api.md."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from alerts.lifecycle import RefusedError
from fallwatch.portal.api import (
    care,
    days,
    devices,
    emergencies,
    incidents,
    inputs,
    readings,
    reports,
    residents,
    tokens,
)

api = NinjaAPI(
    title="Fallwatch",
    version="1",
    docs_url=None,
    docs_decorator=tokens.or_login,
    urls_namespace="api",
    parser=inputs.GuardedParser(),
)
api.add_router("", residents.router)
api.add_router("", readings.router)
api.add_router("", care.router)
api.add_router("", days.router)
api.add_router("", devices.router)
api.add_router("", emergencies.router)
api.add_router("/incidents", incidents.router)
api.add_router("/reports", reports.router)


@api.exception_handler(RefusedError)
def _refused(request: HttpRequest, error: RefusedError | type[RefusedError]) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=409)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError | type[ValidationError]) -> HttpResponse:
    assert isinstance(error, ValidationError)
    return api.create_response(request, {"detail": inputs.first_errors(error.errors)}, status=422)


@api.exception_handler(HttpError)
def _failed(request: HttpRequest, error: HttpError | type[HttpError]) -> HttpResponse:
    assert isinstance(error, HttpError)
    # Ninja turns whatever a parser raises into "Cannot parse request body".
    if isinstance(error.__cause__, inputs.UnusableBodyError):
        return api.create_response(request, {"detail": str(error.__cause__)}, status=422)
    return api.create_response(request, {"detail": str(error)}, status=error.status_code)


urls = api.urls
for _pattern in urls[0]:
    # Each operation asks for a token instead.
    login_not_required(_pattern.callback)  # type: ignore[type-var]
