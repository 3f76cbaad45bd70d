"""Answering a dialogue's questions from its passage."""
