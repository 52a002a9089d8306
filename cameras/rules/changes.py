"""Applies presets, removes rules and declines suggestions. Each change goes in the audit log."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext_noop

from cameras.rules import obstacles, phrases
from cameras.rules.models import Rule, RuleState
from cameras.rules.obstacles import Obstacle
from cameras.rules.presets import Preset
from cameras.rules.terms import Trigger
from core import change_notice, locks
from residents import audit
from residents.models import AuditEntry, Resident, Site, User

_APPLIED = gettext_noop("Applied a preset of night rules")


@dataclass(frozen=True)
class Result:
    """What a preset did for one resident."""

    resident: Resident
    is_applied: bool
    obstacles: dict[Trigger, Obstacle]


@transaction.atomic
def apply_preset(
    preset: Preset, residents: Sequence[Resident], by: User, now: datetime, *, ahead: bool = False
) -> list[Result]:
    """Leaves out each rule that a room is not fit for. If that is all of them, nothing changes for its resident.

    `ahead` is for a home that is being set up. It also sets the rules that wait for a camera, a zone or consent.
    """
    locks.hold("presets")
    site = Site.get()
    settings = obstacles.Settings({each.room_id for each in residents if each.room_id}, site.day_of(now))
    wanted, results, rules = preset.terms(site), [], []
    for resident in residents:
        found = {
            each.trigger: obstacle
            for each in wanted
            if (obstacle := settings.obstacle(each.trigger, each.response, resident.pk, resident.room_id))
        }
        refused = {trigger for trigger, obstacle in found.items() if not obstacle.allows_setting(ahead=ahead)}
        is_applied = not refused or refused != preset.rules.keys()
        results.append(Result(resident, is_applied, found))
        if is_applied:
            rules += [
                Rule(resident=resident, preset=preset.code, **asdict(terms) | {"set_at": now})
                for terms in wanted
                if terms.trigger not in refused
            ]
    changed = [result.resident for result in results if result.is_applied]
    Rule.objects.filter(resident__in=changed, trigger__in=preset.replaces).exclude(preset="").delete()
    Rule.objects.bulk_create(rules)
    AuditEntry.objects.bulk_create(
        AuditEntry(actor=by, action=_APPLIED, resident_id=each.pk, detail=phrases.preset(preset.code))
        for each in changed
    )
    change_notice.announce()
    return results


@transaction.atomic
def remove(rule: Rule, by: User) -> None:
    audit.record(by, gettext_noop("Removed a rule"), rule.resident_id, rule.as_phrase())
    rule.delete()
    change_notice.announce()


@transaction.atomic
def decline_suggestion(resident: Resident, by: User, now: datetime) -> None:
    RuleState.objects.update_or_create(resident=resident, defaults={"declined_at": now})
    audit.record(by, gettext_noop("Declined a suggested preset of night rules"), resident.pk)
