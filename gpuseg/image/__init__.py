"""An image and its hints: checked, moved to a backend and put on one scale."""
