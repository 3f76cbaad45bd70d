"""One cell as a `fedqa run` of its own, whose progress is passed on line by line."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from experiments.engines.ray import write_experiment
from fedqa.config import Settings
from fedqa.fingerprints import ROOT


class Job:
    def __init__(self, settings: Settings, folder: Path, engine: str, label: str) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="fedqa-")
        self._log = Path(self._scratch.name) / "progress"
        self._label, self._shown, self._last_line = label, 0, ""
        experiment = write_experiment(self._log.parent, settings)
        command = ["run", str(experiment), "--out", str(folder), "--engine", engine]
        # This very FedQA, whatever is installed and whatever lies in the working folder.
        search = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "experiments.cli", *command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=os.environ | {"PYTHONPATH": search, "PYTHONIOENCODING": "utf-8"},
            )

    def has_ended(self) -> bool:
        ended = self._process.poll() is not None
        lines = self._log.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
        for line in lines[self._shown :]:
            print(self._label, line, file=sys.stderr, flush=True)
            self._last_line = line
        self._shown = len(lines)
        return ended

    @property
    def failure(self) -> str | None:
        status = self._process.returncode
        if status < 0:
            return f"its process was ended by signal {-status}; if memory ran out, lower --jobs"
        return (self._last_line.removeprefix("fedqa: ") or f"exit status {status}") if status else None

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._scratch.cleanup()
