"""From a template to an answer: queries, templates, graphs, linking and filling."""
