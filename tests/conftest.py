import os
from pathlib import Path

import pytest
from hypothesis import settings

import fedqa
from experiments.tiny import build_backbone

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def backbone_of(tmp_path_factory):
    """The folder of a tiny random backbone of a family, built once."""
    root = tmp_path_factory.mktemp("backbones")

    def folder(family, head=True):
        path = root / f"{family}-{head}"
        return path if path.exists() else build_backbone(family, path, head)

    return folder


@pytest.fixture(scope="session")
def tiny_backbone(backbone_of):
    return backbone_of("roberta")


@pytest.fixture(scope="session")
def tiny_changes(tiny_backbone, tmp_path_factory):
    """Settings for a run of a second or two on the sample corpus."""
    return {
        "backbone": os.fspath(tiny_backbone),
        "rounds": 2,
        "threads": 1,
        "data.max_train": 2,
        "data.max_val": 1,
        "data.max_test": 2,
        "cache.folder": os.fspath(tmp_path_factory.mktemp("cache")),
    }


@pytest.fixture(scope="session")
def finish():
    """Runs with the last round as the best, so that a random backbone's patch is not the empty one."""

    def run(folder, changes):
        with pytest.MonkeyPatch.context() as patched:
            patched.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
            fedqa.run(out=folder, set=changes)
        return folder

    return run
