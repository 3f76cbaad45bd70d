"""The check of a text that a user hands to an exported model."""

from fedqa.errors import InputError


def checked(text: str, what: str, limit: int) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{what} is empty, or not text")
    if len(text) > limit:
        raise InputError(f"{what} has {len(text):,} characters, over the limit of {limit:,}")
    try:
        text.encode()
    except UnicodeEncodeError:  # a terminal's bytes in another encoding arrive as lone surrogates
        raise InputError(f"{what} is not text in UTF-8") from None
    return text
