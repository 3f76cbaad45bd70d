"""Choosing the SPARQL template of a question."""
