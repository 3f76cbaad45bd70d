"""Where a payload lies in a Flower message: one record, with the client's name and the bytes."""

RECORD = "fedqa"
CLIENT = "client"
PAYLOAD = "payload"
RUN = "run"
"""Only for sites: the name under which they keep this run's state."""
RUN_NAME = r"[a-z0-9][a-z0-9-]{0,63}"
