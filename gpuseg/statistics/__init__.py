"""Summaries of an image that models and the search share."""
