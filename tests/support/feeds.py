"""Reads files for tests of the readers."""

import io
import zipfile
from datetime import UTC

import openpyxl

from risk import feeds


class Outcome:
    def __init__(self, data, name="file.csv", zone=UTC, **options):
        self.report = feeds.Report()
        file = io.BytesIO(data.encode() if isinstance(data, str) else data)
        self.readings = list(feeds.read(file, name, feeds.Options(zone, **options), self.report))

    def values(self, kind):
        return [reading.value for reading in self.readings if reading.kind == kind]

    @property
    def rows(self):
        return sorted((r.person, f"{r.time:%Y-%m-%d %H:%M}", r.kind.value, r.value) for r in self.readings)

    @property
    def remarks(self):
        return " ".join(self.report.remarks())


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(tabs):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    book.save(buffer)
    return buffer.getvalue()


def apple_record(name, value, unit, start="2026-03-03 08:10:00 +0100", source="Watch"):
    return (
        f'<Record type="HKQuantityTypeIdentifier{name}" sourceName="{source}" unit="{unit}" '
        f'startDate="{start}" endDate="{start}" value="{value}"/>\n'
    )


def apple_export(*records, prologue=""):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{prologue}<HealthData>\n{"".join(records)}</HealthData>'
