import logging

import requests
from celery import shared_task
from django.core.management import call_command
from django.utils import timezone

from alerts import media
from fallwatch.portal import health
from residents.models import Site

logger = logging.getLogger(__name__)


@shared_task
def send_heartbeat() -> None:
    """Stays silent when anything is broken: the outside service raises the alarm on silence."""
    url = Site.get().heartbeat_url
    if not url or any(health.faults(timezone.now()).values()):
        return
    try:
        with requests.get(url, timeout=10, stream=True) as response:
            response.raise_for_status()
    except requests.RequestException as error:
        logger.warning("The heartbeat was not accepted (%s).", type(error).__name__)
    else:
        Site.objects.update(heartbeat_ok_at=timezone.now())


@shared_task
def clear_sessions() -> None:
    call_command("clearsessions")


@shared_task
def mind_the_disk() -> None:
    media.mind_reserve()
