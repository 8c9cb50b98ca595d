"""Remembers which files passed clang-tidy, by content, across checkouts."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from .project import Project

KEEP_SECONDS = 30 * 24 * 3600


class PassCache:
    """An entry is named after a file's settings and lists the digest of all that the pass read."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.cache / "clang-tidy"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._digests: dict[Path, str] = {}
        # Read before any check starts, so that an edit made meanwhile is not recorded as passed.
        for path in project.files():
            self.digest(path)

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            found = path.is_file()
            self._digests[path] = hashlib.sha256(path.read_bytes()).hexdigest() if found else ""
        return self._digests[path]

    def inputs_if_passed(self, settings: list[str]) -> set[Path] | None:
        """The files that an earlier pass read, if none of them has changed."""
        entry = self._entry(settings)
        try:
            recorded = json.loads(entry.read_text())
        except (OSError, ValueError):
            return None
        inputs = {Path(self._project.local(name)): digest for name, digest in recorded.items()}
        if any(self.digest(path) != digest for path, digest in inputs.items()):
            return None
        entry.touch()
        return set(inputs)

    def record_pass(self, settings: list[str], inputs: Iterable[Path]) -> None:
        digests = {self._project.portable(str(path)): self.digest(path) for path in inputs}
        with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as file:
            json.dump(digests, file)
        os.replace(file.name, self._entry(settings))

    def drop_unused(self) -> None:
        for entry in self._folder.glob("*.json"):
            if entry.stat().st_mtime < time.time() - KEEP_SECONDS:
                entry.unlink(missing_ok=True)

    def _entry(self, settings: list[str]) -> Path:
        text = "\0".join(self._project.portable(word) for word in settings)
        return self._folder / f"{hashlib.sha256(text.encode()).hexdigest()}.json"
