"""Run a function in a process that can be killed: the only hard limit on a solver.

multiprocessing would fork, which hangs after a HiGHS solve, or import the user's script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

is_inside = False  # whether this process is such a child


def spawn(
    main: Callable[[], None], stderr: int | None = None, environment: dict[str, str] | None = None
) -> subprocess.Popen:
    """A fresh interpreter that finds the same modules and calls `main`, with pipes for input and output."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {main.__module__} import {main.__name__} as main; main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | (environment or {}) | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


@contextmanager
def in_child(function: Callable[..., None], *arguments: Any) -> Iterator[SimpleQueue]:
    """Call `function(*arguments, send)` in a new process, which ends with the block.

    The queue gets all that it sends, then an exception: its own, or `ChildProcessError` once it is gone.
    """
    messages: SimpleQueue = SimpleQueue()
    process = spawn(serve, stderr=subprocess.DEVNULL)
    requests, replies = process.stdin, process.stdout
    assert requests and replies

    def relay() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), requests, replies:
            pickle.dump((function, arguments), requests)
            requests.flush()
            while True:
                messages.put(pickle.load(replies))
        messages.put(ChildProcessError(f"the solver's process ended with code {process.wait()}"))

    reader = Thread(target=relay, daemon=True)
    reader.start()
    try:
        yield messages
    finally:
        process.kill()
        reader.join()


def serve() -> None:
    """The child's side. Only the parent writes to its input, and only `send` to its output."""
    global is_inside
    is_inside = True
    replies, lock = os.fdopen(os.dup(1), "wb"), Lock()
    os.dup2(2, 1)

    def send(message: Any) -> None:
        with lock:
            replies.write(pickle.dumps(message))
            replies.flush()

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        Thread(target=end_with_parent, daemon=True).start()
        function(*arguments, send)
    except Exception as error:
        send(error)
