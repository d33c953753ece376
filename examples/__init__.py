"""The scripts behind the pictures in docs/papers.md."""
