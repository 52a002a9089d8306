from django import template

from fallwatch.integrations.models import Broker

register = template.Library()


@register.simple_tag
def get_broker() -> Broker:
    return Broker.get()
