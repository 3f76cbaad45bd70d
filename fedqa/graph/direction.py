"""The direction of a yes-or-no question: "Is Ann the parent of Bob?" does not ask about Ann's parents."""

from fedqa.graph.linking import Linker, Mention
from fedqa.graph.words import FILLERS, align, words_of

VERB_ENDINGS = ("ed", "s")
PREPOSITIONS = ("at", "for", "from", "in", "of", "on", "to", "with")


def is_backwards(linker: Linker, subject: Mention, value: Mention, predicate: Mention) -> bool:
    """Whether the wording has `value` as the subject. Where it does not tell, the graph decides."""
    if not predicate.marks:
        return False
    words, places = linker.words, sorted(predicate.marks)
    labels = map(words_of, linker.graph.labels([predicate.node])[predicate.node])
    label = max(labels, key=lambda label: align(label, words, places)[1])
    for entity in (subject, value):
        if _owns(words, entity, [place for place in places if words[place] not in FILLERS] or places):
            return (entity is subject) == (label[-1] == "of")
    first, second = sorted((subject, value), key=lambda entity: min(entity.marks))
    between = words[max(first.marks) + 1 : min(second.marks)]
    if not _could_swap(linker, subject, value, predicate):
        return False
    if not {"has", "have"}.isdisjoint(between):
        return first is value
    # A label is a verb ("influenced") whose subject acts, or else ("mentor", "taught by") its value does.
    acting = second if "by" in between else first
    is_verb = label[-1] != "by" and (label[0].endswith(VERB_ENDINGS) or label[-1] in PREPOSITIONS)
    return (acting is subject) != is_verb


def _owns(words: tuple[str, ...], entity: Mention, places: list[int]) -> bool:
    """As Bob does in "the parent of Bob" and "Bob's parent"."""
    after, before = words[places[-1] + 1 : min(entity.marks)], words[max(entity.marks) + 1 : places[0]]
    return after in (("of",), ("of", "the")) or before == ("s",)


def _could_swap(linker: Linker, subject: Mention, value: Mention, predicate: Mention) -> bool:
    """They could if they are of one class, or if anything stands on both sides of the predicate."""
    alike = f"{subject.node} a ?class . {value.node} a ?class"
    chained = f"?one {predicate.node} ?both . ?both {predicate.node} ?other"
    return bool(linker.graph.query(f"ASK {{ {{ {alike} }} UNION {{ {chained} }} }}"))
