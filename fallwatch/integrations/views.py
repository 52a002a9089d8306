from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_noop

from fallwatch.integrations.forms import BrokerForm
from fallwatch.integrations.models import Broker
from residents.accounts.access import Request, admins_only
from residents.views.pages import edit, submitted


@admins_only
def home_assistant(request: Request) -> HttpResponse:
    return edit(
        request,
        BrokerForm(submitted(request), instance=Broker.get()),
        "Home Assistant",
        action=gettext_noop("Changed the connection to Home Assistant"),
        then=lambda saved: reverse("home_assistant"),
        template="integrations/home_assistant.html",
        broker=Broker.get(),
        back=reverse("settings"),
    )
