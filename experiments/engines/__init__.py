"""The engines: each runs an experiment in a run folder, and returns its summary."""
