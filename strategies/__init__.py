"""What runs at the server. It never imports a reader of data."""
