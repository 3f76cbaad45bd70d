"""`fedqa data check`: what a run would make of the data, before any model is loaded."""
