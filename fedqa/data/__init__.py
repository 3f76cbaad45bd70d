"""Dialogues, the readers of their files, and their division into clients and splits."""
