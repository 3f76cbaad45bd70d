"""Which of a table's own columns is which plain column."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from fedqa.data.notes import abridge
from fedqa.errors import InputError

# After the plain name: its usual synonyms, then names that often mean something else.
SYNONYMS = {
    "passage": ("context story review paragraph passage_text", "document text content"),
    "question": ("query questions question_text", "prompt"),
    "answer": ("answers answer_text answers_text ground_truth gold_answer", "response reply"),
    "dialogue": ("dialog dialogue_id dialog_id conversation conversation_id", "session_id chat_id"),
    "turn": ("turn_id turn_number turn_no turn_index",),
    "answer_start": ("answers_answer_start start_char span_start", "start offset"),
    "rewrite": ("rewritten_question question_rewrite",),
    "domain": ("department",),
    "article": ("title",),
    "id": ("qid question_id",),
}


@lru_cache(maxsize=1024)
def field_name(name: str) -> str:
    """`answer_start` for each of "Answer Start", "answer-start" and "answerStart"."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold()).strip("_")


class Columns:
    """The usual names, below the user's own (`--column PLAIN=YOURS`). A task's tables subclass it."""

    synonyms: ClassVar[Mapping[str, Sequence[str]]] = SYNONYMS
    usual: ClassVar[str] = "passage, question and answer"
    """The columns to name in a message."""
    labels: ClassVar[Sequence[str]] = ("answer", "answer_start")
    """Those that a file of questions to answer may lack. The first stands for them all."""

    def __init__(self, own_names: Mapping[str, str]) -> None:
        self._ranked_names = {
            plain: [[plain], *map(str.split, tiers)] for plain, tiers in self.synonyms.items()
        }
        self._own = {field_name(plain): name for plain, name in own_names.items()}
        if unknown := sorted(self._own.keys() - self.synonyms.keys()):
            raise InputError(f"'{unknown[0]}' is not a plain column; choose from {', '.join(self.synonyms)}")

    def recognised(self, names: Iterable[str]) -> int:
        """How many plain columns a row would give if it were the header."""
        return len(self._candidates([name for name in names if len(name) < 100]))

    def implied_header(self, first_row: Sequence[str]) -> Sequence[str]:
        """Of a table that has none, if its first row tells."""
        return ()

    def match(self, names: Sequence[str]) -> dict[str, str]:
        """Each plain column that is present, with its name among `names`."""
        candidates = self._candidates(names)
        for plain, found in candidates.items():
            if len(found) > 1:
                raise InputError(
                    f"the columns '{found[0]}' and '{found[1]}' could both be the {plain}; "
                    f"rename one, or choose with --column {plain}=NAME"
                )
        return {plain: found[0] for plain, found in candidates.items()}

    def require(self, present: Container[str], required: Sequence[str], names: Sequence[str]) -> None:
        """An optional column that the user named is required too, or a typing error would go unseen."""
        named = [plain for plain in self._own if plain not in self.labels or self.labels[0] in required]
        for plain in (*required, *named):
            if plain not in present:
                own = f" '{self._own[plain]}'" if plain in self._own else ""
                listed = abridge([name[:40] for name in names], 30)
                raise InputError(
                    f"there is no {plain} column{own} among {listed}; "
                    f"if one of them holds it, say so with --column {plain}=NAME"
                )

    def _candidates(self, names: Sequence[str]) -> dict[str, list[str]]:
        taken = {field_name(name) for name in self._own.values()}
        free = [name for name in names if field_name(name) not in taken]
        candidates = {}
        for plain, tiers in self._ranked_names.items():
            ranked = [[name for name in free if field_name(name) in tier] for tier in tiers]
            if own := self._own.get(plain):
                ranked[:0] = [
                    [name for name in names if name == own],
                    [name for name in names if field_name(name) == field_name(own)],
                ]
            if found := next(filter(None, ranked), None):
                candidates[plain] = found
        return candidates
