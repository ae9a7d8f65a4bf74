"""Repairs LLVM IR and PTX that llc or ptxas reject, and explains their errors."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import _core

__all__ = ["Answer", "Fixed", "Record", "explain", "fix"]
__version__ = _core.VERSION


class Record(dict[str, Any]):
    """A dict whose keys are attributes too. `from` is a keyword, so write `rename["from"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Fixed(Record):
    """One entry of the command line's JSON report, with the repaired text."""

    bytes: bytes


class Answer(Record):
    """What `explain` says of a log."""


def _encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else bytes(memoryview(text))


def fix(text: str | bytes, *, link: Iterable[str | os.PathLike[str]] = (), **options: object) -> Fixed:
    """Repairs LLVM IR, as text or bitcode, or PTX. Faults in it are reported in `diagnostics`.

    The options are the command line's, such as `llvm=19`, `cuda="12.9"` and `arch="sm_80"`. `link` has the
    paths of libraries. Raises ValueError if an option is bad, or if the input is neither IR nor PTX.
    """
    if isinstance(link, (str, os.PathLike)):
        raise TypeError("link takes a list of paths")
    libraries = [(os.fspath(path), Path(path).read_bytes()) for path in link]
    given = {name: value for name, value in options.items() if value is not None}
    report, repaired = _core.fix(_encoded(text), json.dumps(given), libraries)
    fixed = Fixed(json.loads(report, object_hook=Record), text=repaired.decode(errors="replace"))
    # It is no key, so that a result stays plain as JSON.
    fixed.bytes = repaired
    return fixed


def explain(log: str | bytes) -> Answer:
    """Explains an error message, or a whole log, without the code that led to it."""
    answer, text = _core.explain(_encoded(log))
    return Answer(json.loads(answer, object_hook=Record), text=text)
