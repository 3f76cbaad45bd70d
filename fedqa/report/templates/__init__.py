"""The pages, as Jinja templates. They are modules because Flower's app bundle carries no HTML files."""
