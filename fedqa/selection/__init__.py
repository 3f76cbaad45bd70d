"""Which of its own answers a client keeps as history."""
