"""The analyses on a client's page. They may quote its data."""
