"""Questions over a knowledge graph, by SPARQL templates (Athreya et al. 2021)."""

from fedqa.section import Section
from fedqa.systems.declaration import Scratch, System


class TemplateSettings(Section):
    pass


TEMPLATE = System(
    "template",
    scores={"accuracy": "accuracy", "top_2": "top-2"},
    meaning="Accuracy is the share of questions for which the right query template comes first, out of 100.",
    floor="Always choosing the commonest template",
    holdings="questions with their SPARQL queries",
    unit="question",
)
TREE_LSTM = Scratch("tree-lstm", "template")
