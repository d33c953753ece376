"""From a mask to what users read off it: distances, surfaces, objects and tables."""
