import numpy as np
import torch

from fedqa.config import CacheSettings
from fedqa.model.cache import LayerCache
from fedqa.model.tokenizer import Tokens

HIDDEN = torch.arange(250.0)


def tokens(number):
    return [Tokens(np.array([number]), np.array([0]))]


def test_it_stays_within_its_size_and_keeps_the_newest(tmp_path):
    cache = LayerCache(CacheSettings(folder=str(tmp_path), gigabytes=30e-6), "scope")
    for number in range(100):
        cache.put(tokens(number), HIDDEN)
        assert sum(path.stat().st_size for path in cache.folder.iterdir()) <= 30_000
    assert cache.get(tokens(0)) is None
    assert torch.equal(cache.get(tokens(99)), HIDDEN)


def test_only_its_owner_can_open_it(tmp_path):
    cache = LayerCache(CacheSettings(folder=str(tmp_path)), "scope")
    cache.put(tokens(1), HIDDEN)
    assert cache.folder.stat().st_mode & 0o077 == 0


def test_an_entry_cut_short_is_a_miss(tmp_path):
    cache = LayerCache(CacheSettings(folder=str(tmp_path)), "scope")
    cache.put(tokens(1), HIDDEN)
    (entry,) = cache.folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:-8])
    assert cache.get(tokens(1)) is None
