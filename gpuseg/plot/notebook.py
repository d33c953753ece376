"""How a result shows itself in a notebook."""

import base64
from html import escape
from io import BytesIO

import PIL.Image

from ..results.result import Result
from .overlays import overlay
from .views import mask_of


def result_html(result: Result) -> str:
    """A picture of the mask beside a table of facts."""
    facts = {
        "shape": tuple(result.mask.shape),
        "model": result.model,
        "confidence": result.confidence,
        "backend": result.backend,
        "ended": f"{result.reason}, after {result.n_iter} iterations",
    }
    picture = ""
    # To show a lazy mask would be to compute all of it.
    if not hasattr(result.mask, "__dask_graph__"):
        mask, png = mask_of(result), BytesIO()
        facts["object"] = f"{mask.sum():,} pixels ({mask.mean():.1%})"
        PIL.Image.fromarray(overlay(mask, mask, spacing=result.spacing)).save(png, "PNG")
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        picture = f'<img alt="the mask" style="max-height:256px;max-width:60%" src="{source}">'
    rows = "".join(f"<tr><th>{name}</th><td>{escape(str(fact))}</td></tr>" for name, fact in facts.items())
    return f'<div style="display:flex;gap:1em;align-items:start">{picture}<table>{rows}</table></div>'
