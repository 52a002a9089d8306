"""The page on which an administrator approves a translation of the red flags."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from care.bedside import wording
from care.models import WordingApproval
from core import change_notice
from core.translation import ENGLISH
from residents import audit, languages
from residents.accounts.access import Request, admins_only


@admins_only
def translations(request: Request) -> HttpResponse:
    rows = [(code, name, wording.approval(code)) for code, name in languages.choices() if code != ENGLISH]
    return render(request, "care/translations.html", {"rows": rows})


@admins_only
def red_flag_wording(request: Request, language: str) -> HttpResponse:
    names = dict(languages.choices())
    if language == ENGLISH or language not in names:
        raise Http404
    digest = wording.digest(language)
    if "withdraw" in request.POST:
        WordingApproval.objects.filter(language=language).delete()
        audit.record(request.user, gettext_noop("Withdrew the approval of a translation"), detail=language)
    elif request.POST.get("digest") == digest:
        defaults = {"by": request.user, "at": timezone.now()}
        WordingApproval.objects.get_or_create(language=language, digest=digest, defaults=defaults)
        audit.record(request.user, gettext_noop("Approved a translation of the red flags"), detail=language)
    else:
        if request.method == "POST":
            messages.warning(request, _("The wording changed while this page was open. Read it again."))
        pairs = [[text % {"name": "…"} if "%(" in text else text for text in pair] for pair in wording.pairs(language)]
        context = {"code": language, "name": names[language], "pairs": pairs, "digest": digest}
        return render(request, "care/wording.html", context | {"approval": wording.approval(language)})
    change_notice.announce()
    return redirect("translations")
