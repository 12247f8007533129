"""The neural models. Nothing here knows of curation files or corpora."""
