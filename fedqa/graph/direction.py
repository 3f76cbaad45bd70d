"""The direction of a pattern: "Who is the parent of Bob?" does not ask for Bob's children."""

from fedqa.graph.linking import Linker, Mention
from fedqa.graph.query import ANSWER, Pattern, Term, written
from fedqa.graph.words import ASKING, align, singulars, words_of

VERB_ENDINGS = ("ed", "s")
DOER_ENDINGS = ("er", "or")
PREPOSITIONS = ("at", "for", "from", "in", "of", "on", "to", "with")
WHO = ASKING | {"who", "whom"}
HAVE, DO = frozenset({"has", "have", "had"}), frozenset({"do", "does", "did"})


def is_backwards(
    linker: Linker, pattern: Pattern, predicate: Mention, entities: list[Mention], is_alone: bool
) -> bool:
    """Whether the wording has the pattern's value as its subject. Where it does not tell, the graph decides.

    `entities` are those in the pattern. Verbs tell only if it `is_alone`, as another may own them.
    """
    if not predicate.marks:
        return False
    words, places = linker.words, sorted(linker.content([predicate]) or predicate.marks)
    labels = [*filter(None, map(words_of, linker.graph.labels([predicate.node])[predicate.node]))]
    # "Directed" beside "director" is another word to find it by, and runs the noun's way.
    doers = [label for label in labels if _is_doer(label[-1])]
    label = max(doers or labels, key=lambda label: align(label, words, sorted(predicate.marks))[1])
    # A label is a verb ("influenced") whose subject acts, or else ("mentor", "taught by") its value does.
    is_verb = (
        not doers and label[-1] != "by" and (label[0].endswith(VERB_ENDINGS) or label[-1] in PREPOSITIONS)
    )
    (subject, _, value), said = pattern, words[places[-1]]
    if not entities:  # "Which actors were born in Rome?" does not ask for what has actors
        is_asked = not ASKING.isdisjoint(words[: places[0]][-1:]) and words[places[-1] + 1 :][:1] != ("s",)
        return is_asked and subject == ANSWER and _is_doer(said) and label[-1] in singulars(said)
    if owner := _owner(words, entities, places, is_alone):
        if any(said in singulars(own) or own in singulars(said) for one in labels for own in one):
            return (owner == subject) == (label[-1] == "of")
        # Another noun may be the other end's, as "employee" is beside "employer".
        return _is_doer(said) and (owner == subject) == is_verb
    is_deed = bool(doers) and _is_verb_of(said, label[-1])
    if not is_alone or not (is_deed or _could_swap(linker, pattern)):
        return False
    first, between = _order(words, entities, places)
    if not HAVE.isdisjoint(between) and not (said.endswith("ed") or "been" in between):
        return first == value
    subject_acts = (first == subject) != ("by" in between)
    return subject_acts != is_verb


def _is_doer(word: str) -> bool:
    return word.removesuffix("s").endswith(DOER_ENDINGS) and word not in PREPOSITIONS


def _is_verb_of(word: str, doer: str) -> bool:
    """As "manages" is of "manager". It tells the direction whatever the graph holds."""
    return word in (doer[:-2] + ending for ending in ("", "e", "s", "es", "ed"))


def _owner(words: tuple[str, ...], entities: list[Mention], places: list[int], is_alone: bool) -> Term | None:
    """The end that has the predicate as a noun. In "Whose parent is Ann?" it is the answer."""
    opening = words[: places[0]]
    if opening[-2:] in (("in", "the"), ("on", "the")):  # "on the board of", "in the town of"
        return None
    for entity in entities:
        if _owns(words, entity, places):
            return entity.node
    is_asked = opening[-1:] == ("whose",) or words[places[-1] + 1 :] == ("of",)
    return ANSWER if is_asked and is_alone and len(entities) == 1 else None


def _owns(words: tuple[str, ...], entity: Mention, places: list[int]) -> bool:
    """As Bob does in "the parent of Bob", "Bob's parent" and "How many parents does Bob have?"."""
    start, end = min(entity.marks), max(entity.marks) + 1
    after, before = words[places[-1] + 1 : start], words[end : places[0]]
    link = after[0] if after and after[1:] in ((), ("the",)) else ""
    return link == "of" or before == ("s",) or (link in DO and words[end : end + 1] == ("have",))


def _order(
    words: tuple[str, ...], entities: list[Mention], places: list[int]
) -> tuple[Term, tuple[str, ...]]:
    """Which end of the pattern would come first in a statement, and the words up to the other."""
    first, *others = sorted(entities, key=lambda entity: min(entity.marks))
    start, end = min(first.marks), max(first.marks) + 1
    if others:
        return first.node, words[end : min(others[0].marks)]
    if start < places[0] and "as" not in words[end : places[0]]:  # "Whom did Ann influence?"
        # "By whom was Bob influenced?" has moved its "by" to the front.
        return first.node, words[end:] + (("by",) if words[0] == "by" and words[1] in WHO else ())
    return ANSWER, tuple(
        word for place, word in enumerate(words[:start]) if word != "by" or place > places[0]
    )


def _could_swap(linker: Linker, pattern: Pattern) -> bool:
    """Its ends could if they are of one class, or if anything stands on both sides of the predicate."""
    subject, predicate, value = pattern
    matched = f"{written((pattern,))} . " if ANSWER in pattern else ""
    alike = f"{matched}{subject} a ?class . {value} a ?class"
    chained = f"?one {predicate} ?both . ?both {predicate} ?other"
    return linker.graph.holds(f"{{ {alike} }} UNION {{ {chained} }}")
