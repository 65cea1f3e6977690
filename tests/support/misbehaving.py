"""Stand-ins for solvers, in a module that a child process can import."""

import os
import time

from edgeopt.solvers.optimum import Progress
from edgeopt.solvers.program import Report


def hangs(instance, method, limits, send):
    for message in (50.0, "started", Progress(0, 1, 2)):
        send(message)
    time.sleep(600)


def overruns(job, send):
    send(Report(bound=1.0))
    time.sleep(600)


def dies(instance, method, limits, send):
    for message in (50.0, "started", Progress(0, 1, 2)):
        send(message)
    os._exit(3)
