from typing import Any

from django import forms
from django.core.validators import validate_email
from django.utils.translation import gettext_lazy as _

from alerts.channels import push, webhook
from alerts.channels.apprise_addresses import Address, label_for
from alerts.models import Contact
from residents.forms.places import web_address
from residents.models import User

_FOLLOWS = ("follows_incidents", "follows_rooms")


class ContactForm(forms.ModelForm[Contact]):
    """Only administrators use this: it makes the server call an address of their choice."""

    channel = forms.ChoiceField(
        label=_("Channel"),
        choices=[c for c in Contact.Channel.choices if c[0] != Contact.Channel.PUSH],
        widget=forms.RadioSelect,
    )
    user = forms.ModelChoiceField(
        User.objects.recipients(),
        label=_("Reaches"),
        required=False,
        empty_label=_("The whole home (a shared channel)"),
    )
    new_address = forms.CharField(
        label=_("Address"),
        max_length=1000,
        help_text=_("An e-mail address, a webhook’s https:// address, or an address like those in the examples above."),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
    )
    field_order = ["label", "channel", "user", "new_address"]

    class Meta:
        model = Contact
        fields = ["label", "channel", "user", "named", "detailed", *_FOLLOWS]
        help_texts = {
            "detailed": _("Only for a service that you trust with health data. Consent still applies."),
            "follows_rooms": _("Where someone is goes only with their consent to sharing with other systems."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            for name in ("channel", "user", "new_address"):
                del self.fields[name]
        if self.instance.channel != Contact.Channel.WEBHOOK or self.instance.user_id:
            for name in _FOLLOWS:
                del self.fields[name]

    def clean_new_address(self) -> str:
        address: str = self.cleaned_data["new_address"]
        channel = self.cleaned_data.get("channel")
        if channel == Contact.Channel.EMAIL:
            validate_email(address)
            if self.cleaned_data.get("user"):
                raise forms.ValidationError(_("A person’s e-mail address is set on their own page, under People."))
        elif channel == Contact.Channel.WEBHOOK:
            web_address(address)
            self.instance.secret = webhook.new_secret()
        elif channel and (problem := Address(address).problem()):
            raise forms.ValidationError(problem)
        self.instance.address = address
        return address

    def save(self, commit: bool = True) -> Contact:
        """Each phone number becomes a channel of its own, so that one that fails neither hides nor repeats the rest."""
        first = self.instance
        numbers = Address(first.address).numbers if not first.pk and first.channel == Contact.Channel.APPRISE else []
        if len(numbers) > 1:
            shared = {name: getattr(first, name) for name in ("user", "channel", "address", "named", "detailed")}
            for number in numbers[1:]:
                Contact.objects.create(label=label_for(first.label, number), target=number, **shared)
            first.label = label_for(first.label, numbers[0])
        if numbers:
            first.target = numbers[0]
        return super().save(commit)


class SubscriptionForm(forms.Form):
    endpoint = forms.CharField(max_length=2000)
    p256dh = forms.CharField(max_length=200)
    auth = forms.CharField(max_length=50)
    label = forms.CharField(max_length=80)

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors or not push.are_keys(data["p256dh"], data["auth"]):
            raise forms.ValidationError(_("The browser sent a subscription that is not valid."))
        if not push.is_push_service(data["endpoint"]):
            raise forms.ValidationError(_("This browser’s push service is not one that Fallwatch knows."))
