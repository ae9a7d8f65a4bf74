# The names are those of the JavaScript API. Those that start with `_` are only types: each such object is a `Record`.

import builtins
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Literal, type_check_only

__all__ = ["Answer", "Fixed", "Record", "explain", "fix"]
__version__: str

class Record(dict[str, Any]): ...

@type_check_only
class _Rename(Record):
    """The old name is `rename["from"]`."""

    to: str
    kind: str
    exported: bool
    line: int
    uses: int
    reason: str

@type_check_only
class _Substitution(Record):
    """The old function is `substitution["from"]`."""

    to: str
    line: int
    calls: int
    signature: str
    wrapper: str | None
    note: str | None

@type_check_only
class _ExternalCall(Record):
    name: str
    provider: str
    line: int
    calls: int

@type_check_only
class _SourceLocation(Record):
    file: str
    line: int
    column: int

@type_check_only
class _Diagnostic(Record):
    rule: str
    severity: Literal["error", "warning", "note"]
    fixed: bool
    line: int
    column: int
    end_line: int
    end_column: int
    subject: str | None
    message: str
    help: str | None
    lasting_fix: str | None
    function: str | None
    source: _SourceLocation | None
    inlined_from: _SourceLocation | None

class Fixed(Record):
    text: str
    bytes: builtins.bytes
    language: Literal["llvm-ir", "ptx"]
    renames: list[_Rename]
    substitutions: list[_Substitution]
    external_calls: list[_ExternalCall]
    diagnostics: list[_Diagnostic]
    needs_libdevice: bool
    next_steps: list[str]
    source_hint: str | None

@type_check_only
class _Explanation(Record):
    id: str
    message: str
    count: int
    meaning: str
    causes: list[str]
    fixes: list[str]

@type_check_only
class _Recipe(Record):
    tool: str
    step: str
    details: str | None

class Answer(Record):
    known: bool
    errors: list[_Explanation]
    unknown: list[str]
    recipes: list[_Recipe]
    rules: list[str]
    text: str

def fix(
    text: str | bytes,
    *,
    language: Literal["ir", "llvm-ir", "ptx"] | None = None,
    llvm: int | None = None,
    nvvm: bool = False,
    cuda: str | None = None,
    arch: str | None = None,
    minimal: bool = False,
    relocatable: bool = False,
    libdevice: Literal["auto", "always", "never"] = "auto",
    retarget: bool = False,
    kernel: Sequence[str] = (),
    skip: Sequence[str] = (),
    allow: Sequence[str] = (),
    link: Iterable[str | PathLike[str]] = (),
) -> Fixed: ...
def explain(log: str | bytes) -> Answer: ...
