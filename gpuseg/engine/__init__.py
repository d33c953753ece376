"""Descent from coarse to fine, and when to stop."""
