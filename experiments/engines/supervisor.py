"""A process that starts commands and lets nothing that they start outlive its launcher.

Each line on standard input is a command, as a JSON list. The end of that input, which even SIGKILL of
the launcher brings, kills every descendant and removes the working folder.
"""

import contextlib
import ctypes
import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil

ENDED = "ended"
"""A file that appears in the working folder when any of the commands has ended."""
PR_SET_CHILD_SUBREAPER = 36


def supervise(scratch: Path) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "linux":
        # Ray's processes then stay our descendants when their parent dies.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        for line in sys.stdin:
            process = subprocess.Popen(json.loads(line), stdin=subprocess.DEVNULL)
            threading.Thread(target=_mark_end, args=(process, scratch), daemon=True).start()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _kill_descendants()
        shutil.rmtree(scratch, ignore_errors=True)


def _mark_end(process: subprocess.Popen[bytes], scratch: Path) -> None:
    process.wait()
    with contextlib.suppress(OSError):
        (scratch / ENDED).touch()


def _kill_descendants() -> None:
    # Again until none is left, as one may start another between the listing and its death.
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(descendants, timeout=1)


if __name__ == "__main__":
    supervise(Path(sys.argv[1]))
