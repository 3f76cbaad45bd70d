"""Showing text that others wrote."""


def without_controls(text: str) -> str:
    """With a blank for each character that could steer a terminal or break the line."""
    return "".join(character if character.isprintable() else " " for character in text)
