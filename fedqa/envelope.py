"""Where a payload lies in a Flower message: one record, with the client's name and the bytes."""

RECORD = "fedqa"
CLIENT = "client"
PAYLOAD = "payload"
