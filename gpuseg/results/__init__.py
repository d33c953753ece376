"""From a mask to what users read off it."""
