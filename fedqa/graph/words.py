"""Comparing a label with the words of a question."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from urllib.parse import unquote

WORD = re.compile(r"[^\W_]+")
FILLERS = frozenset(
    WORD.findall(
        "a all also an and are as at be been both by can count did do does for from give had has have how i "
        "in is it its list many me much of on one or s some tell that the their there those to total was "
        "were what when where which who whom whose with"
    )
)
"""They make up questions, and say little of any label."""
FILLER_WEIGHT = 0.1
ASKING = frozenset({"which", "what", "many"})
"""The noun after one of them is what the question asks for."""
ARTICLES = ("a", "an", "the")
ENDING = re.compile(r"(?<=...)(?:[eo]rs?|ed|ing|s)$")
ROMAN = {
    tens + units: str(10 * ten + unit)
    for ten, tens in enumerate(("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"))
    for unit, units in enumerate(("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"))
}

Marks = dict[int, float]
"""How much of each word of a question, by its place, something accounts for."""


def words_of(text: str) -> tuple[str, ...]:
    """Without case and accents. "birthPlace" is two."""
    plain = "".join(one for one in unicodedata.normalize("NFKD", text) if not unicodedata.combining(one))
    return tuple(WORD.findall(re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).casefold()))


def name_in(iri: str) -> str:
    """Stands in for a missing label: "New York" for …/New_York."""
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1]).replace("_", " ")


def weight(word: str) -> float:
    return FILLER_WEIGHT if word in FILLERS else 1


def number_in(word: str) -> str | None:
    """The same for "ii" as for "2". A word with a digit, such as "a320", is a number as a whole."""
    return ROMAN.get(word) if word.isalpha() else word


def singulars(word: str) -> set[str]:
    """The word, and all that it may be the plural of."""
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("people", "person"))
    return {word} | {word.removesuffix(old) + new for old, new in endings if word.endswith(old)} - {""}


@lru_cache(maxsize=2**16)
def likeness(one: str, other: str) -> float:
    """1 for the same word, less for another form of it or a slip in typing, and otherwise 0."""
    if one == other:
        return 1
    shorter, longer = sorted((len(one), len(other)))
    if shorter < 3 or one in FILLERS or other in FILLERS or number_in(one) or number_in(other):
        return 0
    stem = next((place for place in range(shorter) if one[place] != other[place]), shorter)
    if one.replace("ies", "y") == other.replace("ies", "y"):
        return 0.9
    if stem >= max(min(4, shorter), shorter - 2, longer / 2):
        return 0.6 + 0.35 * stem / longer
    if ENDING.sub("", one) == ENDING.sub("", other) or one in singulars(other) or other in singulars(one):
        return 0.75
    if shorter < 4 or shorter < 0.7 * longer or len(set(one) ^ set(other)) > 4:
        return 0
    ratio = SequenceMatcher(None, one, other).ratio()
    return 0.9 * ratio if ratio >= 0.75 else 0


def align(label: Sequence[str], question: Sequence[str], places: Sequence[int]) -> tuple[Marks, float]:
    """The words at `places` that stand for the label's, and the share of the label that they make up."""
    joined = "".join(label)
    for place in places:
        if question[place] == joined:  # such as "birthplace" for "birth place"
            return {place: weight(joined)}, 1
    marks: Marks = {}
    found = 0.0
    for word in label:
        free = (place for place in places if place not in marks)
        best = max(free, key=lambda place: likeness(word, question[place]), default=None)
        if best is not None and (alike := likeness(word, question[best])):
            marks[best] = alike * weight(word)
            found += marks[best]
    return marks, found / max(sum(map(weight, label)), FILLER_WEIGHT)
