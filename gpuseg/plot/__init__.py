"""Pictures of a segmentation. All but `overlay` need matplotlib: ``pip install 'gpuseg[plot]'``."""

from .figures import densities, evolution, history, outline, slices
from .overlays import overlay

__all__ = ["densities", "evolution", "history", "outline", "overlay", "slices"]
