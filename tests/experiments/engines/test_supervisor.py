import json
import subprocess
import sys

import psutil
import pytest

from experiments.engines import supervisor


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to an ancestor")
def test_it_kills_a_process_whose_parent_has_gone(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-P", supervisor.__file__, scratch]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps(["sh", "-c", "echo $(sleep 60 >&- & echo $!)"]), file=process.stdin, flush=True)
        orphan = psutil.Process(int(process.stdout.readline()))
        assert orphan.is_running()
    assert not orphan.is_running()
    assert not scratch.exists()
