"""Scores residents who each have a year of readings: a round of vital signs and a step count for every day.

python -m tests.benchmarks.risk_scoring [--residents 1000]
"""

import argparse
import json
import os
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta

import django

_DAYS = 365
_USUAL = {"diastolic": (72, 7), "heart_rate": (72, 8), "standing_systolic": (126, 12), "systolic": (134, 12)}


def _series(draw, at_s):
    values = {kind: draw.gauss(*spread) for kind, spread in _USUAL.items()} | {"spo2": draw.randint(94, 99)}
    series = [[kind, "Cuff", "moment", [[at_s, round(value)]]] for kind, value in values.items()]
    return json.dumps([*series, ["steps", "Watch", "day", [[at_s, draw.randint(500, 6000)]]]])


def _fill(count, now):
    """Written straight to the tables, since only the scoring is timed."""
    from django.db import connection, transaction

    from residents.models import Resident, User
    from risk.inference import morse
    from risk.models import Assessment, Batch, Part, Profile

    draw, days = random.Random(0), [now - timedelta(days=ago) for ago in range(_DAYS)]
    with transaction.atomic(), connection.cursor() as cursor:
        batch = Batch.objects.create(origin="file", state="stored", user=User.objects.create(username="sample"))
        for number in range(count):
            resident = Resident.objects.create(name=f"Sample {number}")
            answers = {name: draw.choice(list(item.answers)) for name, item in morse.ITEMS.items()}
            Assessment.objects.create(resident=resident, at=days[40], answers=answers, total=morse.total(answers))
            part = Part.objects.create(batch=batch, resident=resident, first_day=days[-1], last_day=now, kinds={})
            rows = [(part.pk, day.date().isoformat(), _series(draw, int(day.timestamp())), 0) for day in days]
            cursor.executemany("INSERT INTO risk_packet (part_id, day, series, digest) VALUES (%s, %s, %s, %s)", rows)
        Profile.mark_changed(list(Resident.objects.values_list("pk", flat=True)), days[-1].date())


def _timed(title, now):
    from risk.models import Score
    from risk.scoring import daily

    write, writes_s, before = daily._write, [], Score.objects.exclude(value=None).count()

    def timed_write(*args):
        started_s = time.perf_counter()
        write(*args)
        writes_s.append(time.perf_counter() - started_s)

    daily._write, wall_s, cpu_s = timed_write, time.perf_counter(), time.process_time()
    daily.catch_up(now)
    wall_s, cpu_s, daily._write = time.perf_counter() - wall_s, time.process_time() - cpu_s, write
    scores = Score.objects.exclude(value=None).count() - before
    print(f"{title}: {scores:,} scores in {wall_s:.1f} s ({cpu_s:.1f} s of CPU); longest write {max(writes_s):.2f} s")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--residents", type=int, default=1000)
    count, now = parser.parse_args().residents, datetime.now(UTC)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        os.environ.update(FALLWATCH_HOME=folder, DJANGO_SETTINGS_MODULE="fallwatch.settings")
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        _fill(count, now)
        _timed(f"{count:,} residents, just after the year was imported", now)
        _timed("The next day's run", now + timedelta(days=1))


if __name__ == "__main__":
    main()
