"""Runs an experiment whole, then kills and resumes it again and again: killing.py FOLDER COUNT CHANGES.

Each run is a fork of this process, which has imported everything once. A moment is one of the run's
operations on a file, or a few milliseconds after one. It prints what each kill interrupted.
"""

import json
import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

from experiments.engines.local import run_experiment
from fedqa.experiment import load_settings
from strategies import loop

OPERATIONS = ("open", "os.rename", "os.remove")


def watch_files(folder, watch):
    def hook(event, arguments):
        if event in OPERATIONS and str(arguments[0]).startswith(f"{folder}/"):
            watch(event, arguments)

    sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def run_apart(folder, place=None, delay=0):
    """Returns the exit code, which is minus the signal's number after a kill."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    seen = iter(range(10**9))

    def watch(event, arguments):
        if next(seen) != place:
            return
        if delay:
            threading.Timer(delay, die).start()
            return
        if event == "os.rename":
            os.truncate(arguments[0], os.path.getsize(arguments[0]) // 2)  # noqa: PTH202
        die()

    watch_files(folder, watch)
    run_experiment(settings, folder)
    time.sleep(60 * bool(delay))
    os._exit(0)


work, count, settings = Path(sys.argv[1]), int(sys.argv[2]), load_settings(changes=json.loads(sys.argv[3]))
loop.write_run_report = lambda folder: None
# An early round is tested, so that its state has to outlive the pruning.
loop.Server._best = lambda server: min(1, max(0, len(server.rounds) - 1))
operations = []


def note(event, arguments):
    operations.append(f"{event} {Path(arguments[event == 'os.rename']).relative_to(work / 'whole')}")


watch_files(work / "whole", note)
run_experiment(settings, work / "whole")
chance = random.Random(7)
checkpoints = [place for place, what in enumerate(operations) if what.startswith("os.rename server/")]
moments = [(place, 0) for place in chance.sample(checkpoints, count // 5)]
places = chance.sample(range(len(operations)), count - len(moments))
moments += [(place, chance.uniform(0, 0.02) * (number % 2)) for number, place in enumerate(places)]
for number, (place, delay) in enumerate(moments):
    codes = [run_apart(work / str(number), place, delay), run_apart(work / str(number))]
    print(json.dumps({"codes": codes, "at": operations[place], "delay": delay}), flush=True)
