"""The commands `ptxfix` and `ptxfix-ptxas`."""

from __future__ import annotations

import signal
import sys

from . import _core


def _run(words: list[str]) -> int:
    # Python's own handler would put off Ctrl-C until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["ptxfix", *words], [sys.executable, "-m", "ptxfix"])


def main() -> int:
    return _run(sys.argv[1:])


def ptxas() -> int:
    return _run(["ptxas", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
