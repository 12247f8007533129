"""The commands. Each parses its options, calls the core and prints."""

import gc

# Importing torch or Textual makes a million objects that all stay, and the default would keep going through them.
gc.set_threshold(100_000)
