"""Finding an answer in its passage: word for word, or as the span with the best F1."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from fedqa.scores.overlap import words

Span = tuple[int, int]

_TOKEN = re.compile(r"\S+")
_SENTENCE_MARKS = ".,;:!?\"'()[]"
_SLIP = 5  # characters by which annotation tools miscount


def find_quotation(passage: str, text: str, near: int | None) -> Span | None:
    """Where `text` stands, ignoring white space and case: nearest to `near`, or else first.

    "art" is found in "start" only on the word of an offset.
    """
    exact = [(start, start + len(text)) for start in _occurrences(passage, text)]
    if near is None:
        candidates = chain(exact, _loose_occurrences(passage, text))
        return next((span for span in candidates if is_whole_words(passage, span)), None)

    def remoteness(span: Span) -> tuple[bool, int]:
        distance = abs(span[0] - near)
        return distance > _SLIP and not is_whole_words(passage, span), distance

    return min(chain(exact, _loose_occurrences(passage, text)), key=remoteness, default=None)


def best_span(passage: str, text: str, within: Span) -> tuple[Span, float] | None:
    """The span with the best F1 (0 to 1) against `text`, or None if they share no word."""
    low, high = _widen_to_words(passage, within)
    for start in _occurrences(passage, text, low, high):
        if is_whole_words(passage, (start, start + len(text))):
            return (start, start + len(text)), 1.0

    wanted = Counter(words(text))
    size = wanted.total()
    tokens = [(word, token) for token in _TOKEN.finditer(passage, low, high) for word in _words(token[0])]
    hits = [(position, word) for position, (word, _) in enumerate(tokens) if word in wanted]
    best_f1, best = 0.0, None
    for index, (first, _) in enumerate(hits):
        missing, shared = dict(wanted), 0
        for later in range(index, len(hits)):
            last, word = hits[later]
            length = last - first + 1
            if 2 * size / (size + max(size, length)) <= best_f1:  # no longer span can do better
                break
            if missing[word]:
                missing[word] -= 1
                shared += 1
                if (f1 := 2 * shared / (size + length)) > best_f1:
                    best_f1, best = f1, (tokens[first][1].start(), tokens[last][1].end())
    return (trim(passage, best, _SENTENCE_MARKS), best_f1) if best else None


def trim(passage: str, span: Span, characters: str | None = None) -> Span:
    """`span` without `characters` (white space by default) at its ends."""
    text = passage[span[0] : span[1]]
    start = span[0] + len(text) - len(text.lstrip(characters))
    return start, start + len(text.strip(characters))


def is_whole_words(passage: str, span: Span) -> bool:
    return not (_splits_a_word(passage, span[0]) or _splits_a_word(passage, span[1]))


@lru_cache(maxsize=1 << 17)
def _words(token: str) -> tuple[str, ...]:
    return tuple(words(token))


def _occurrences(passage: str, text: str, low: int = 0, high: int | None = None) -> Iterator[int]:
    start = passage.find(text, low, high)
    while start >= 0:
        yield start
        start = passage.find(text, start + 1, high)


def _loose_occurrences(passage: str, text: str) -> Iterator[Span]:
    pattern = r"\s*".join(map(re.escape, "".join(text.split())))
    for match in re.finditer(pattern, passage, re.IGNORECASE):
        yield match.span()


def _splits_a_word(passage: str, position: int) -> bool:
    """Only scripts with capitals are judged: many others join words, or put no blanks between them."""
    if not 0 < position < len(passage):
        return False
    pair = passage[position - 1 : position + 1]
    return pair.isdigit() or (pair.isalpha() and pair.lower() != pair.upper())


def _widen_to_words(passage: str, span: Span) -> Span:
    """CoQA's rationales often begin or end inside a word."""
    low, high = span
    while _splits_a_word(passage, low):
        low -= 1
    while _splits_a_word(passage, high):
        high += 1
    return low, high
