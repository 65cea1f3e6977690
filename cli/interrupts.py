"""Ctrl-C, also where a library swallows it or wraps it in an error of its own."""

import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer


@contextmanager
def exit_on_ctrl_c() -> Iterator[None]:
    """Exit with 130, and no traceback."""
    usual_hook = sys.unraisablehook

    def press_again(ignored: "sys.UnraisableHookArgs") -> None:
        # Python cannot raise from a finaliser or a C callback, and numba's compiler is full of both.
        if _is_ctrl_c(ignored.exc_value):
            Timer(0.02, interrupt_main).start()
        else:
            usual_hook(ignored)

    sys.unraisablehook = press_again
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if _is_ctrl_c(error):  # an extension that is interrupted while it loads raises ImportError
            sys.exit(130)
        raise
    finally:
        sys.unraisablehook = usual_hook


def _is_ctrl_c(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _is_ctrl_c(error.__cause__ or error.__context__)
    )
