"""The official scores of CoQA, QuAC and SQuAD, for one turn and for a whole file."""
