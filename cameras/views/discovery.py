"""Administrators' pages for adding many cameras at once."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from cameras.discovery import searches
from cameras.forms import lists
from cameras.forms.discovery import LoginForm, RoomsForm
from cameras.models import Camera
from residents.accounts.access import Request, admins_only
from residents.views.lists import import_list
from vision.errors import VisionError


@admins_only
@sensitive_post_parameters()
def import_cameras(request: Request) -> HttpResponse:
    return import_list(request, lists.CAMERAS)


@admins_only
def find(request: Request) -> HttpResponse:
    """Nothing is sent on the network until the button is pressed."""
    if request.method == "POST":
        return redirect("found_cameras", searches.begin(request.user).key)
    return render(request, "cameras/find.html")


@admins_only
@sensitive_post_parameters()
def found(request: Request, key: str) -> HttpResponse:
    if (search := searches.load(request.user, key)) is None:
        messages.warning(request, _("That search is too old. Search again."))
        return redirect("find_cameras")
    known = set(Camera.objects.values_list("host", flat=True))
    new = [device for device in search.devices if device.host not in known]
    waiting, ready = [d for d in new if d.host not in search.streams], [d for d in new if d.host in search.streams]
    login = LoginForm(
        request.POST if "sign_in" in request.POST else None, search, [*waiting, *ready] if request.POST else waiting
    )
    rooms = RoomsForm(request.POST if "add" in request.POST else None, search, ready)
    if login.is_valid():
        searches.sign_in(search, **login.cleaned_data)
        return redirect(request.path)
    if rooms.is_valid():
        count = rooms.save(request.user)
        messages.success(request, lists.added(count) if count else _("Nothing was changed."))
        return redirect(request.path if count < len(new) else "readiness")
    problems = [(device, search.problems[device.host]) for device in waiting if device.host in search.problems]
    context = {"search": search, "login": login, "rooms": rooms, "waiting": waiting, "problems": problems}
    return render(request, "cameras/found.html", context | {"known": len(search.devices) - len(new)})


@admins_only
def picture(request: Request, key: str, host: str) -> HttpResponse:
    search = searches.load(request.user, key)
    if search is None or host not in search.streams:
        raise Http404
    try:
        return HttpResponse(searches.picture(search.streams[host], request.user), "image/jpeg")
    except VisionError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=409)
