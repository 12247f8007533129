"""The workbench behind the TUI, the headless commands and the simulated curator."""
