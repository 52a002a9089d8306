from django import forms
from django.utils.translation import gettext_lazy as _

from fallwatch.integrations.models import Broker
from residents.forms.base import SecretField, Sectioned

_CONNECTION = ["host", "port", "uses_tls", "username"]
_SHARED = ["shares_states", "shares_risk", "shares_names"]


class BrokerForm(Sectioned, forms.ModelForm[Broker]):
    new_password = SecretField(_("Password"))
    sections = {
        "": [*_CONNECTION, "new_password", "discovery_prefix"],
        _("Also share, for residents who have consented"): _SHARED,
        _("Buttons"): ["takes_commands"],
    }

    class Meta:
        model = Broker
        fields = [*_CONNECTION, "discovery_prefix", *_SHARED, "takes_commands"]

    def clean(self) -> None:
        data, broker = self.cleaned_data, self.instance
        is_elsewhere = data.get("host", broker.host) != broker.host
        if data.get("new_password") or not (data.get("username") and data.get("host", True)):
            broker.password = data.get("new_password", "")
        elif broker.password and is_elsewhere:
            self.add_error("new_password", _("Type the password again, since it will go to another address."))
        if {*_CONNECTION, "new_password"} & set(self.changed_data):
            broker.error, broker.worked_at = "", None
