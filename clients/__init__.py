"""What runs at a data owner."""
