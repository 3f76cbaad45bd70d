"""What runs at the user's desk."""
