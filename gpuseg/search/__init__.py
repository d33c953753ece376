"""From a problem to its answer: the candidates, the choice among them, and how sure it is."""
