"""The tasks and the backbones of FedQA's own, by name. Nothing here reads data or loads torch."""

from fedqa.systems.bidaf import BIDAF
from fedqa.systems.rank import RANK
from fedqa.systems.reading import READING
from fedqa.systems.template import TEMPLATE, TREE_LSTM

SYSTEMS = {system.name: system for system in (READING, RANK, TEMPLATE)}
SCRATCH = {backbone.name: backbone for backbone in (BIDAF, TREE_LSTM)}
