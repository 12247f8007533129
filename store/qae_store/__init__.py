"""All of qae's SQL: the curation file, the corpus index and the SQLite form of extracted events."""
