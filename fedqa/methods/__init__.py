"""The methods: what trains and what is shared."""

from fedqa.config import Settings
from fedqa.fingerprints import method_fingerprint
from fedqa.methods.method import Method

METHODS = {
    "hyper": Method(trains=True, shares=("hyper",)),
    "local": Method(trains=True),
    "zero-shot": Method(trains=False),
}


def find_method(settings: Settings) -> Method:
    return METHODS[settings.method]


def method_code(settings: Settings) -> str:
    return method_fingerprint()
