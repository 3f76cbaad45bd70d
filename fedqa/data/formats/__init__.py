"""One module for each layout of data. Each turns parsed records into drafts."""
