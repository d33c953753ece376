"""Frames over time: what one frame hands to the next, and which object is which."""
