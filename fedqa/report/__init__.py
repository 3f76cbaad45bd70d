"""Pages, plots and tables, drawn from a run folder."""
