from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from cameras import supervision
from cameras.models import TriedVideo
from residents.models import Site


@shared_task
def supervise() -> None:
    now = timezone.now()
    supervision.mark_unreported(now)
    supervision.review(Site.get(), now)


@shared_task
def expire_tried_videos() -> None:
    TriedVideo.objects.filter(created_at__lt=timezone.now() - timedelta(days=1)).delete()
