"""Answer ranking (FLMatch)."""

from fedqa.section import Section
from fedqa.systems.declaration import System


class RankSettings(Section):
    pass


RANK = System(
    "rank",
    scores={"map": "MAP", "mrr": "MRR", "p_at_1": "P@1"},
    meaning="MAP measures how near the top the correct answers are ranked, from 0 to 100.",
    floor="Keyword search with BM25",
    holdings="questions and candidate answers",
    unit="question",
    defaults={"backbone": "cross-encoder/ms-marco-MiniLM-L6-v2"},
)
