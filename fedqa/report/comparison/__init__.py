"""The page, plots and tables of a comparison, all drawn from comparison.json."""
