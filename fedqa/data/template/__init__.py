"""The data of `task=template`."""
