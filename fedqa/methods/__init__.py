"""The methods: what trains and what is shared."""

from fedqa.methods.method import Method

METHODS = {
    "hyper": Method(trains=True, shares=("hyper",)),
    "local": Method(trains=True),
    "zero-shot": Method(trains=False),
}
