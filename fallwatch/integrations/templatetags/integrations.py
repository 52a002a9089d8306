from django import template

from fallwatch.integrations.models import Broker

register = template.Library()
register.simple_tag(Broker.get, name="get_broker")
