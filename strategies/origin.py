"""Refuses relative paths that may not mean what their writer meant.

Flower runs an app in the folder in which its SuperLink was started, perhaps days ago by another
`flwr run`, and a run does not carry the folder of its own caller.
"""

from pathlib import Path

import psutil

from fedqa.errors import InputError
from fedqa.fingerprints import code_fingerprint
from fedqa.run_config import RunConfig


def check_relative_paths(config: RunConfig) -> None:
    if not (relative := config.relative_paths()):
        return
    here = Path.cwd()
    if callers := _caller_folders(relative[0]):
        if callers == {here}:
            return
        doubt = f"not in {min(callers - {here})}"
    else:
        # Without --stream the caller has gone. A run that lies beside its inputs, in a checkout of this
        # very code, cannot pass for a run on the inputs of another folder.
        if (not config.out or config.out in relative) and code_fingerprint(here) == code_fingerprint():
            return
        doubt = "which may not be the folder of `flwr run` (with --stream that is checked)"
    raise InputError(
        f"'{relative[0]}' is a relative path, and Flower's SuperLink would look for it in {here}, {doubt}; "
        "give absolute paths"
    )


def _caller_folders(path: str) -> set[Path]:
    """The working folders of the `flwr run` commands that name `path` and are still streaming."""
    folders = set()
    for process in psutil.process_iter(["cmdline", "cwd"]):
        words, folder = process.info["cmdline"] or [], process.info["cwd"]
        # The script follows its interpreter. Further on it is only an argument, as of a shell or timeout.
        is_flwr = any(Path(word).stem == "flwr" for word in words[:2])
        if folder and is_flwr and "run" in words and any(path in word for word in words):
            folders.add(Path(folder))
    return folders
