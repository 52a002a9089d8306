"""Every message in the source, as GNU gettext extracts it. `python -m tests.support.catalogues` prints them."""

import subprocess
import tempfile
from pathlib import Path

from django.utils.translation import templatize

from tests.support.wording import ROOT, SOURCES

_KEYWORDS = (
    "gettext_noop",
    "gettext_lazy",
    "ngettext_lazy:1,2",
    "pgettext:1c,2",
    "pgettext_lazy:1c,2",
    "npgettext:1c,2,3",
)


def template():
    paths = sorted(path for source in SOURCES for path in (ROOT / source).rglob("*") if "migrations" not in path.parts)
    with tempfile.TemporaryDirectory() as folder:
        names = []
        for path in (path for path in paths if path.suffix in (".py", ".html")):
            names.append(path.relative_to(ROOT).as_posix())
            text, copy = path.read_text(), Path(folder, names[-1])
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(templatize(text) if path.suffix == ".html" else text)
        options = ["--language=Python", "--from-code=UTF-8", "--add-comments=Translators", "--add-location=file"]
        options += [
            "--package-name=Fallwatch",
            "--no-wrap",
            "--output=-",
            *(f"--keyword={keyword}" for keyword in _KEYWORDS),
        ]
        return subprocess.run(
            ["xgettext", *options, *names], cwd=folder, check=True, capture_output=True
        ).stdout.decode()


if __name__ == "__main__":
    print(template(), end="")
