"""More than two regions: their costs, the search among them, and moves that the two-region solver makes."""
