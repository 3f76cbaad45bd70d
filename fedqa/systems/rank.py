"""Answer ranking (FLMatch)."""

from pydantic import Field

from fedqa.section import Section
from fedqa.systems.declaration import System


class RankSettings(Section):
    pair_tokens: int = Field(128, ge=16)
    """Most tokens of a question and a candidate together; the rest is cut off."""
    negatives: int = Field(7, ge=1)
    """Wrong candidates in one training list. Of a FAQ's, half are those that BM25 ranks highest."""
    shortlist: int = Field(15, ge=1)
    """Wrong answers of a FAQ that a question meets when rounds are compared; all of them in the test."""
    fallback: bool = True
    """A client keeps the untrained model while that ranks its validation questions better."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The best candidate's chance below which the answer is "none of these"; by default it is fitted."""


RANK = System(
    "rank",
    scores={"map": "MAP", "mrr": "MRR", "p_at_1": "P@1"},
    meaning="MAP measures how near the top the correct answers are ranked, from 0 to 100.",
    floor="Keyword search with BM25",
    holdings="questions and candidate answers",
    unit="question",
    defaults={"backbone": "cross-encoder/ms-marco-MiniLM-L6-v2", "weighting": "equal"},
    tuned={"hyper": {"train.learning_rate": 2e-3}, "local": {"train.learning_rate": 1.5e-3}},
)
