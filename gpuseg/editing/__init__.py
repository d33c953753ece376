"""Correcting a mask by marks: which structure a mark means, and the way back."""
