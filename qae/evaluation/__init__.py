"""Scores, their intervals and the protocols that produce them."""
