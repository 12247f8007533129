"""The shipped base model: its weights, its card and the recipe that rebuilds it."""
