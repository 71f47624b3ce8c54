"""Progress and Ctrl-C, while the C library works with the GIL released.

Python runs its signal handlers only when the library calls back, and ctypes swallows whatever a
callback raises. So exceptions are held here, the library is asked to stop, and the caller raises
them once it has.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ._library import ProgressFunction

Progress = bool | Callable[[float, float], object] | None

SIGNALS = tuple(signal.valid_signals())
BAR_WIDTH = 30


class Bar:
    """One line on stderr, drawn with carriage returns alone so that a notebook shows it too."""

    def __init__(self) -> None:
        self.width = 0

    def __call__(self, fraction: float, seconds: float) -> None:
        cells = "#" * int(fraction * BAR_WIDTH)
        left = f", {seconds * (1 - fraction) / fraction:.0f} s left" if fraction > 0 else ""
        line = f"[{cells:.<{BAR_WIDTH}}] {fraction:4.0%}  {seconds:.0f} s gone{left}"
        self.width = max(self.width, len(line))
        print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Watch:
    def __init__(self, progress: Progress) -> None:
        self.raised: BaseException | None = None
        self.bar = Bar()
        wants_bar = is_watched() if progress is None else progress
        self.report = progress if callable(progress) else self.bar if wants_bar else None

    def hold(self, function: Callable[..., object], *arguments: object) -> object:
        try:
            return function(*arguments)
        except BaseException as raised:
            self.raised = self.raised or raised
            return None

    def keep_going(self, _context: object, progress: Any) -> bool:
        now = progress.contents
        answer = self.hold(self.report, now.fraction, now.seconds) if self.report else None
        return self.raised is None and (answer is None or bool(answer))

    @contextmanager
    def callback(self) -> Iterator[Any]:
        """The function for convoy_options.progress, good until the block ends."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        installed = ((number, signal.getsignal(number)) for number in SIGNALS if on_main_thread)
        handlers = {number: handler for number, handler in installed if callable(handler)}
        try:
            for number, handler in handlers.items():
                signal.signal(number, partial(self.hold, handler))
            yield ProgressFunction(self.keep_going)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            self.bar.erase()
