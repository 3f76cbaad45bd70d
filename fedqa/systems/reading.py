"""Conversational reading comprehension (AS-ConvQA, Jeong et al. 2023)."""

from fedqa.systems.declaration import System

READING = System(
    "reading",
    scores={"f1": "F1", "em": "EM"},
    meaning="F1 measures the words that an answer shares with the correct one, from 0 to 100.",
    floor="Always answering “unanswerable”",
    holdings="documents and questions about them",
    unit="passage",
)
