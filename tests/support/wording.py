"""Finds words that have not gone through gettext, in pages and in source files.

`python -m tests.support.wording PATH...` lists those in the given source files or folders.
"""

import ast
import re
import sys
from fnmatch import fnmatch
from functools import cache
from html.parser import HTMLParser
from itertools import groupby
from pathlib import Path
from string import ascii_letters

from django.template.base import DebugLexer, TokenType
from pygments.lexers import JavascriptLexer
from pygments.token import String

ROOT = Path(__file__).parents[2]
_PACKAGES = ("alerts", "cameras", "care", "core", "fallwatch", "residents", "risk", "sheets", "vision")
SOURCES = (*_PACKAGES, "templates", "static/js")

# Files whose English is not for users, each with the reason.
EXEMPT_FILES = {
    "*/migrations/*": "They never change once released.",
    "residents/device_words.py": "The room's device speaks the resident's language, from a table of its own.",
    "vision/models/backbone_*.py": "They name ONNX's operators.",
    "fallwatch/bench/*": "It is a tool for measuring, as are training and the experiments.",
    **dict.fromkeys(["fallwatch/cli/bench.py", "fallwatch/cli/train.py"], "The same."),
    "fallwatch/metrics.py": "Prometheus reads it.",
    "fallwatch/logs.py": "It writes log lines.",
    "fallwatch/portal/demo.py": "It holds the names of the sample home.",
    **dict.fromkeys(["cameras/ingest/digest.py", "cameras/ingest/relay.py"], "They speak RTSP, to a camera."),
    **dict.fromkeys(["risk/training/*", "fallwatch/cli/risk.py"], "These are experiments."),
    **dict.fromkeys(["care/sample*.py", "risk/samples.py"], "They make sample data."),
    **dict.fromkeys(
        ["risk/feeds/tables/headings.py", "risk/feeds/units.py", "sheets/vocabulary.py"],
        "They list spellings found in files.",
    ),
}
# Literals that look like prose, and are for programs.
NOT_PROSE = {
    "Authorization", "Unauthorized", "Location", "Bearer", "Origin", "Lax", "Importance", "Urgency", "Topic",  # HTTP.
    "Refresh",  # HTTP.
    "Data Points", "Data Source",  # Google Fit's keys.
    "Box", "Kind",  # Classes in an older release's spool.
    "sudo loginctl enable-linger {}",
    "Label", "Interactive",  # launchd's settings.
    "Scopes", "Media", "Stream", "Transport", "Protocol",  # ONVIF's names.
    "Self",  # A key in Tailscale's status.
    "Pushover", "Twilio", "Home Assistant",  # Their makers' names.
    "Camera", "Video:", "Video: {}", "Room {}", "Oximeter", "Entered by hand",  # Names that are stored as ids.
    "Every UDP port in the range is in use", "The phrase code {} is used twice.",  # Errors that only code sees.
}  # fmt: skip
# Names that are the same in every language.
NAMES = re.compile(
    r"\b(Fallwatch|UTC|CSV|API|RTSPS?|HTTPS?|MJPEG|mmHg|Apple Health|Fitbit|Garmin|Omron|Withings|Google Fit"
    r"|Amcrest|Dahua|Imou|Lorex|Annke|Hikvision|Axis|Eufy|Foscam|Reolink|TP-Link|Tapo|Vigi|Uniview|Pushover|ntfy"
    r"|Home Assistant|MQTT|ONVIF)\b"
)

_FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in ascii_letters}
_NOT_WORDS = re.compile(r"(%(?:\(\w+\))?[-+#0-9.]*[a-z%]|\{[^}]*\}|<[^>]+>|&\w+;)")


@cache
def pseudo(text):
    """Full-width letters mark what was translated. Unlike brackets, they leave an English value inside it exposed."""
    parts = _NOT_WORDS.split(text)
    return "".join(part if place % 2 else part.translate(_FULL_WIDTH) for place, part in enumerate(parts))


def english_in(text):
    return re.findall(r"[A-Za-z]{2,}", NAMES.sub("", text))


class _Page(HTMLParser):
    _SPOKEN = ("aria-label", "aria-description", "aria-valuetext", "alt", "title", "placeholder", "label")
    _VERBATIM = ("script", "style", "code", "pre", "textarea")

    def __init__(self):
        super().__init__()
        self.texts, self._skipped = [], None

    def handle_starttag(self, tag, attrs):
        attrs = {name: value or "" for name, value in attrs}
        for name, value in attrs.items():
            is_for_a_script = name.startswith("data-") and not re.fullmatch("[a-z -]*", value) and _is_prose(value)
            if name in self._SPOKEN or is_for_a_script or (name == "value" and attrs.get("type") == "submit"):
                self.texts.append((self.getpos()[0], value))
        if not self._skipped and (tag in self._VERBATIM or attrs.get("translate") == "no"):
            self._skipped = tag

    def handle_endtag(self, tag):
        if tag == self._skipped:
            self._skipped = None

    def handle_data(self, data):
        if not self._skipped and data.strip():
            self.texts.append((self.getpos()[0], " ".join(data.split())))


def texts_in(html):
    """What someone sees or hears of a page, each with its line."""
    page = _Page()
    page.feed(html)
    page.close()
    return page.texts


def _is_prose(text):
    """A capitalised word, or small words in a row. Codes, class lists, headers and SQL are seldom either."""
    text = NAMES.sub("X", text).strip()
    starts_a_sentence = re.match(r"[A-Z][a-z’-]+([.:,?!…]?$|[.:,]? )|[AI] [a-z]", text)
    return bool(starts_a_sentence or re.search(r"(^|\s)[a-z’]+,? [a-z’]{2,}([.,:?] |[.?]?$| )", text))


def in_template(source):
    found, html, closing = [], [], None
    for token in DebugLexer(source).tokenize():
        tag, kept = token.contents.partition(" ")[0] if token.token_type == TokenType.BLOCK else "", " "
        if closing:
            closing = None if tag == closing else closing
        elif token.token_type == TokenType.TEXT:
            html.append(token.contents)
            continue
        elif tag in ("blocktranslate", "comment") or token.contents in ("block width", "block form_class"):
            closing = f"end{tag}"
        if token.token_type == TokenType.VAR:
            # These filters print their argument, so it counts if the variable is in a place that is seen.
            kept = "".join(re.findall(r"""\|(?:default|yesno|pluralize):["']([^"']*)""", token.contents)) or " "
            kept += "pluralize" * ("|pluralize" in token.contents)
        elif tag and tag != "translate":
            quoted = re.findall(r"""(_\(|date:|time:)?(?:"([^"]*)"|'([^']*)')""", token.contents)
            found += [(token.lineno, a + b) for mark, a, b in quoted if not mark and _is_prose(a + b)]
        html.append(kept + "\n" * source[slice(*token.position)].count("\n"))
    return sorted(
        found + [(line, text) for line, text in texts_in(re.sub("< +", "<", "".join(html))) if english_in(text)]
    )


def in_script(source):
    found = []
    tokens = JavascriptLexer().get_tokens_unprocessed(source)
    for is_text, run in groupby(tokens, lambda token: token[1] in (String.Double, String.Single, String.Backtick)):
        run = list(run)
        text, line = "".join(token[2] for token in run).strip("\"'`"), source.count("\n", 0, run[0][0]) + 1
        before = source[: run[0][0]].rpartition("\n")[2]
        is_technical = re.search(
            r"console\.|headers\.\w+\($|(className: |key === |(querySelector\w*|matches)\()$", before
        )
        if is_text and _is_prose(text) and not is_technical:
            found.append((line, text))
    return found


_TRANSLATES = re.compile(r"_|n?p?gettext(_lazy|_noop)?")
# Calls whose text is for programs, for the log or for programmers.
_NOT_SHOWN = re.compile(
    r"(logger|logging|log|_log|re|warnings)\.\w+|.*\.(execute|startswith|endswith|removeprefix|removesuffix)"
    r"|(Type|Runtime|Assertion|NotImplemented|Key|Lookup)Error|TypeVar|cast|run|salted_hmac|DisallowedHost|locks\.\w+|(threading\.)?Thread"
)
_NOT_SHOWN_KEYWORDS = {"help", "short_help", "headers", "input_formats", "name", "info_name"}
_NOT_SHOWN_CONSTANTS = {"__all__", "_LOCK", "URGENT"}  # The last holds the names of messaging services.
_REGEX = re.compile(r"\\[dswW]|\(\.\+\)")
_VOCABULARY = re.compile(r"[a-z0-9]+( [a-z0-9]+){0,4}")


def _is_for_programs(node):
    """Docstrings, annotations, and text that is only compared or logged."""
    match node:
        case ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in _NOT_SHOWN_CONSTANTS
        case ast.keyword(arg=name):
            return name in _NOT_SHOWN_KEYWORDS
        case ast.Call(func=called):
            return _NOT_SHOWN.fullmatch(ast.unparse(called))
    return isinstance(node, ast.Compare | ast.Assert | ast.MatchValue | ast.arg)


def _literals(node):
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Call(func=called, args=[first, *_]) if _TRANSLATES.fullmatch(ast.unparse(called).split(".")[-1]):
            if isinstance(first, ast.JoinedStr | ast.BinOp):
                yield node.lineno, f"Built before it is translated: {ast.unparse(first)}"
            return
        case ast.Tuple(elts=items) | ast.Set(elts=items) | ast.List(elts=items) | ast.Dict(keys=items):
            # Small words in a collection are what files call their columns, or keys.
            children = [c for c in children if not (c in items and _VOCABULARY.fullmatch(str(vars(c).get("value"))))]
        case ast.Constant(value=str(text)):
            yield node.lineno, text
        case ast.JoinedStr(values=parts):
            yield node.lineno, "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
            children = [part for part in parts if not isinstance(part, ast.Constant)]
    unread = [getattr(node, name, None) for name in ("annotation", "returns", "slice")]
    for child in children:
        if child not in unread and not _is_for_programs(child):
            yield from _literals(child)


def in_python(source):
    return [(line, text) for line, text in _literals(ast.parse(source)) if _is_prose(text) and not _REGEX.search(text)]


_READERS = {".py": in_python, ".html": in_template, ".js": in_script}


def in_files(*paths):
    for start in (ROOT / path for path in paths):
        for path in sorted(start.rglob("*")) if start.is_dir() else [start]:
            name = path.relative_to(ROOT).as_posix()
            if path.suffix in _READERS and not any(fnmatch(name, pattern) for pattern in EXEMPT_FILES):
                for line, text in _READERS[path.suffix](path.read_text()):
                    if text.strip() not in NOT_PROSE:
                        yield f"{name}:{line}: {text[:100]!r}"


if __name__ == "__main__":
    print(*in_files(*sys.argv[1:] or SOURCES), sep="\n")
