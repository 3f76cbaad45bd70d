"""Answer ranking: a cross-encoder scores each pair of a question and a candidate."""
