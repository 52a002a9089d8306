"""Starting with the computer, as the present user: a systemd user service on Linux, a launch agent on macOS."""

import getpass
import os
import plistlib
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from fallwatch import home
from fallwatch.keeping import KeepingError

_UNIT = "fallwatch.service"
_LABEL = "org.fallwatch.serve"
_CARRIED = ("FALLWATCH_", "DATABASE_URL", "REDIS_URL", "AWS_", "HF_", "XDG_CACHE_HOME")
SYSTEMD = Path("/etc/systemd/system")
LINGERING = Path("/var/lib/systemd/linger")
_UNIT_TEXT = """\
[Unit]
Description=Fallwatch
StartLimitIntervalSec=0

[Service]
ExecStart={command}
WorkingDirectory=-{folder}
{environment}
Restart=always
RestartSec=5

[Install]
WantedBy=default.target
"""


def _is_mac() -> bool:
    return sys.platform == "darwin"


def _path() -> Path:
    if _is_mac():
        return Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user" / _UNIT


def is_set_up() -> bool:
    """By `install`, or by the units in deploy/."""
    if any(SYSTEMD.glob("*.wants/fallwatch[.@]*service")):
        return True
    if _is_mac():
        return _path().exists()
    return (_path().parent / "default.target.wants" / _UNIT).exists() and (LINGERING / getpass.getuser()).exists()


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'


def _unit(command: Sequence[str], environment: dict[str, str]) -> bytes:
    program, *arguments = command
    return _UNIT_TEXT.format(
        command=" ".join([_quoted(program), *(_quoted(word).replace("$", "$$") for word in arguments)]),
        folder=str(Path.cwd()).replace("%", "%%"),
        environment="\n".join(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
    ).encode()


def _agent(command: Sequence[str], environment: dict[str, str], log: Path) -> bytes:
    return plistlib.dumps(
        {
            "Label": _LABEL,
            "ProgramArguments": list(command),
            "EnvironmentVariables": environment,
            "WorkingDirectory": str(Path.cwd()),
            "KeepAlive": True,
            # Otherwise macOS gives it only the CPU that is left over.
            "ProcessType": "Interactive",
            "StandardOutPath": str(log),
            "StandardErrorPath": str(log),
        }
    )


def _try(*command: str) -> str:
    """What went wrong, if anything."""
    if not shutil.which(command[0]):
        return f"This system has no {command[0]}."
    result = subprocess.run(command, capture_output=True, text=True)
    return f"`{' '.join(command)}` failed: {result.stderr.strip()}" if result.returncode else ""


def _stop() -> str:
    if _is_mac():
        return _try("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}")
    return _try("systemctl", "--user", "disable", "--now", _UNIT)


def _start() -> str:
    if _is_mac():
        _stop()
        return _try("launchctl", "bootstrap", f"gui/{os.getuid()}", str(_path()))
    steps = (["daemon-reload"], ["enable", _UNIT], ["restart", _UNIT])
    return next(filter(None, (_try("systemctl", "--user", *step) for step in steps)), "")


def _must_not_run_by_hand() -> None:
    """The service would keep failing on the lock, and would then be found broken only after a restart."""
    try:
        with FileLock(home.folder() / "serve.lock", timeout=0):
            return
    except Timeout:
        raise KeepingError("Fallwatch is running already. Stop it, then run this again.") from None


def install(serve_options: Sequence[str]) -> str:
    path, log = _path(), home.folder() / "serve.log"
    is_new = not path.exists()
    if is_new:
        _must_not_run_by_hand()
    command = [str(Path(sysconfig.get_path("scripts"), "fallwatch")), "serve", *serve_options]
    environment = {name: value for name, value in os.environ.items() if name.startswith(_CARRIED)}
    environment |= {"FALLWATCH_HOME": str(home.folder()), "PYTHONUNBUFFERED": "1"}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)  # The variables may hold passwords.
    path.write_bytes(_agent(command, environment, log) if _is_mac() else _unit(command, environment))
    if problem := _start():
        if is_new:
            path.unlink()
        raise KeepingError(f"Fallwatch will not start by itself. {problem}")
    if _is_mac():
        return f"Fallwatch now starts whenever you log in, so switch on automatic login. Its messages go to {log}"
    if _try("loginctl", "enable-linger"):
        raise KeepingError(
            "Fallwatch will run only while you are logged in. To start it at boot, run: "
            f"sudo loginctl enable-linger {getpass.getuser()}"
        )
    return "Fallwatch is starting, and will start at every boot. For its messages, run: journalctl --user -u fallwatch"


def remove() -> str:
    if not _path().exists():
        return "Fallwatch was not set to start by itself."
    problem = _stop()
    _path().unlink()
    return f"Fallwatch will no longer start by itself. {problem or 'It has stopped, so nobody is being watched.'}"
