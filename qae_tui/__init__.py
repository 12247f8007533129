"""The Textual app behind `qae curate`."""
