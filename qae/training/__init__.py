"""From annotated data or a curation file to a saved model."""
