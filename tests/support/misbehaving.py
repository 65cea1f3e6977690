"""Stand-ins for a comparison's run, in a module that its child process can import."""

import os
import time

from edgeopt.solvers.optimum import Progress


def hangs(instance, method, limits, send):
    for message in (50.0, "started", Progress(0, 1, 2)):
        send(message)
    time.sleep(600)


def dies(instance, method, limits, send):
    for message in (50.0, "started", Progress(0, 1, 2)):
        send(message)
    os._exit(3)
