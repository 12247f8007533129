"""The commands. Each parses its options, calls the core and prints."""
