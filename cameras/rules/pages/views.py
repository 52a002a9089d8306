"""The pages and buttons with which staff set night rules."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from cameras.rules import changes, overview
from cameras.rules.models import Rule
from cameras.rules.obstacles import Obstacle
from cameras.rules.pages.forms import PresetForm, RuleForm, wing_of
from cameras.rules.presets import PRESETS, Preset
from core.translation import quoted
from residents import audit
from residents.accounts.access import Request, carers_only
from residents.models import Resident, Site
from residents.views.pages import edit, next_url, submitted

_NAMES_SHOWN = 8


def _tab(resident_id: uuid.UUID) -> str:
    return reverse("resident_night_rules", args=[resident_id])


def _rule(request: Request, pk: int) -> Rule:
    return get_object_or_404(Rule, pk=pk, resident__in=Resident.objects.visible_to(request.user))


def _names(residents: Sequence[Resident]) -> str:
    names, others = ", ".join(each.name for each in residents[:_NAMES_SHOWN]), len(residents) - _NAMES_SHOWN
    return _("%(names)s and %(count)d more") % {"names": names, "count": others} if others > 0 else names


def _report(request: Request, preset: Preset, results: Sequence[changes.Result], *, ahead: bool) -> None:
    if applied := [result.resident for result in results if result.is_applied]:
        text = _("“%(preset)s” is set for %(names)s.")
        messages.success(request, text % {"preset": preset.name, "names": _names(applied)})
    alike: dict[tuple[str, Obstacle], list[Resident]] = defaultdict(list)
    for result in results:
        for obstacle in dict.fromkeys(result.obstacles.values()):
            triggers = [trigger for trigger, why in result.obstacles.items() if why is obstacle]
            alike[", ".join(quoted(trigger.label) for trigger in triggers), obstacle].append(result.resident)
    for (rules, obstacle), residents in alike.items():
        if obstacle.allows_setting(ahead=ahead):
            text = _("Set for %(names)s, but cannot work yet: %(rules)s. %(why)s")
        else:
            text = _("Cannot work, and so not set for %(names)s: %(rules)s. %(why)s")
        messages.warning(request, text % {"names": _names(residents), "rules": rules, "why": obstacle.label})


@carers_only
def night_rules(request: Request) -> HttpResponse:
    """Presets for many residents. Every other button that applies a preset is sent here too."""
    day = timezone.localdate()
    residents = Resident.objects.visible_to(request.user).current(day).select_related("room__wing")
    residents = residents.order_by("room__wing__sort_key", "room__wing", "room__sort_key", "name")
    form = PresetForm(residents, submitted(request))
    if form.is_valid():
        preset, ahead = PRESETS[form.cleaned_data["preset"]], form.cleaned_data["ahead"]
        results = changes.apply_preset(
            preset, form.cleaned_data["residents"], request.user, timezone.now(), ahead=ahead
        )
        _report(request, preset, results, ahead=ahead)
        return redirect(next_url(request, request.path))
    audit.record_once(request.user, gettext_noop("Viewed the night rules"))
    rows = overview.of(list(residents), day)
    wings = [(pk, list(group)) for pk, group in groupby(rows, lambda row: wing_of(row.resident))]
    return render(request, "rules/night_rules.html", {"form": form, "wings": wings, "presets": PRESETS.values()})


def _rule_page(request: Request, form: RuleForm, title: str, action: str) -> HttpResponse:
    resident_id = form.instance.resident_id
    response = edit(
        request,
        form,
        title,
        action=action,
        resident_id=resident_id,
        audit_subject=Rule.as_phrase,
        audit_values=False,
        then=lambda saved: _tab(resident_id),
        template="rules/rule.html",
        back=_tab(resident_id),
    )
    if form.is_valid() and form.obstacle:
        messages.warning(request, _("This rule cannot work yet. %(why)s") % {"why": form.obstacle.label})
    return response


@carers_only
def add_rule(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident, site = get_object_or_404(Resident.objects.visible_to(request.user), pk=pk), Site.get()
    rule = Rule(resident=resident, starts=site.night_starts, ends=site.day_starts)
    title = _("A night rule for %(resident)s") % {"resident": resident}
    return _rule_page(request, RuleForm(submitted(request), instance=rule), title, gettext_noop("Added a rule"))


@carers_only
def edit_rule(request: Request, pk: int) -> HttpResponse:
    rule = _rule(request, pk)
    title = _("A night rule for %(resident)s") % {"resident": rule.resident}
    return _rule_page(request, RuleForm(submitted(request), instance=rule), title, gettext_noop("Changed a rule"))


@carers_only
@require_POST
def remove_rule(request: Request, pk: int) -> HttpResponse:
    rule = _rule(request, pk)
    changes.remove(rule, request.user)
    messages.success(request, _("Removed: %(rule)s") % {"rule": rule})
    return redirect(_tab(rule.resident_id))


@carers_only
@require_POST
def decline_suggestion(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident = get_object_or_404(Resident.objects.visible_to(request.user), pk=pk)
    changes.decline_suggestion(resident, request.user, timezone.now())
    return redirect(next_url(request, _tab(pk)))
