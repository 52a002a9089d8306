from celery import shared_task
from django.utils import timezone

from cameras.learning import forgetting


@shared_task
def review() -> None:
    forgetting.review(timezone.now())
