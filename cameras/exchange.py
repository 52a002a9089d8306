"""A node's business with the database at each tick: reports in, orders out."""

import logging
import uuid
from collections.abc import Collection, Mapping
from datetime import datetime

from django.db import transaction

from cameras import leases, orders, routines, supervision
from cameras.models import Camera, CameraNode
from residents.models import Site

logger = logging.getLogger(__name__)


def run(
    me: CameraNode, reports: Mapping[uuid.UUID, supervision.Report], quiet: Collection[uuid.UUID], now: datetime
) -> list[tuple[Camera, orders.Orders]]:
    leases.adopt(me, now)
    leases.shed(me, quiet, now)
    site = Site.get()
    with transaction.atomic():
        held = Camera.objects.with_context().filter(lease__node=me)
        cameras = list(held.select_for_update(of=("self",), no_key=True))
        supervision.record([(camera, reports[camera.pk]) for camera in cameras if camera.pk in reports], now)
    try:
        supervision.review(site, now)
        routines.check({camera.room_id for camera in cameras}, site, now)
    except Exception:  # The cameras must get their orders whatever else fails.
        logger.exception("The cameras’ faults and the residents’ rules could not be checked")
    return [(camera, orders.for_camera(camera, site, now)) for camera in cameras]
