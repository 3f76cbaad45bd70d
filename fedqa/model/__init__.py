"""The frozen backbone and what trains around it."""
