"""Events on this node's disk, from when they are seen until the database has them. They outlast a restart."""

import logging
import os
import pickle
from collections.abc import Iterator
from pathlib import Path

from residents import secrets

logger = logging.getLogger(__name__)


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, event: object, at_ns: int) -> Path | None:
        """With a full disk the event lives in memory alone."""
        draft = self._folder / f"{at_ns:020}-{id(event):x}.draft"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(secrets.seal("spool").encrypt(pickle.dumps(event)))
                file.flush()
                os.fsync(file.fileno())
            return draft.rename(draft.with_suffix(".event"))
        except OSError as error:
            logger.error("An event could not be spooled: %s", error.strerror)
            return None

    def left_over(self) -> Iterator[tuple[Path, object]]:
        """Oldest first. One that cannot be read is set aside, and holds up no other."""
        for draft in self._folder.glob("*.draft"):
            draft.unlink()
        for path in sorted(self._folder.glob("*.event")):
            try:
                yield path, pickle.loads(secrets.seal("spool").decrypt(path.read_bytes()))
            except Exception:  # Unpickling can raise anything.
                logger.exception("The spooled event %s cannot be read", path.name)
                path.rename(path.with_suffix(".unreadable"))
