"""Level-set functions. Phi is negative inside."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..backends import formulas
from ..backends.protocol import Backend, Faces, Flow
from ..checks import check_integer, check_number, check_positive, check_spacing
from .operands import operands


def heaviside(phi: Any, epsilon: float = 1.5, *, backend: str | Backend = "auto") -> Any:
    """Rathi et al.'s smoothed step: 0 below ``-epsilon``, 1 above `epsilon`. `phi` may have any shape.

    Examples
    --------
    >>> heaviside([-2, 0, 2]).tolist()
    [0.0, 0.5, 1.0]
    """
    return _elementwise(formulas.heaviside, phi, epsilon, backend)


def delta(phi: Any, epsilon: float = 1.5, *, backend: str | Backend = "auto") -> Any:
    """The derivative of `heaviside`: equation (6) of Rathi et al.

    Examples
    --------
    >>> delta([-2, 0, 2], epsilon=2).tolist()
    [0.0, 0.5, 0.0]
    """
    return _elementwise(formulas.delta, phi, epsilon, backend)


def _elementwise(formula: Callable[..., Any], phi: Any, epsilon: float, backend: str | Backend) -> Any:
    check_positive("epsilon", epsilon)
    with operands(phi, backend) as call:
        mapped = formula(call.backend.xp, call.values("phi", phi), epsilon)
        return call.give_back(mapped.reshape(np.shape(phi)))


def curvature(phi: Any, *, spacing: Sequence[float] | None = None, backend: str | Backend = "auto") -> Any:
    """The divergence of phi's unit normal: ``1 / r`` on a circle, ``2 / r`` on a sphere.

    Parameters
    ----------
    phi : array, 2D or 3D
    spacing : sequence of float, optional
        The pixel size along each axis.
    """
    with operands(phi, backend) as call:
        phi = call.field("phi", phi)
        steps = check_spacing(spacing, phi.ndim)
        faces = Faces([1 / step for step in steps]).written_out(call.backend.xp, call.free_labels())
        return call.give_back(formulas.curvature(call.backend.xp, phi, faces, steps))


def level_set_step(
    phi: Any,
    speed: Any,
    *,
    alpha: float = 1.0,
    dt: float = 0.25,
    epsilon: float = 1.5,
    spacing: Sequence[float] | None = None,
    backend: str | Backend = "auto",
) -> Any:
    """One explicit step of equation (7) of Rathi et al.: ``phi + dt delta(phi) (speed + alpha curvature)``.

    Parameters
    ----------
    phi, speed : array, 2D or 3D
        A negative speed draws a pixel inside.
    alpha : float
        The weight of the curvature. Steps are stable while ``dt * alpha <= epsilon / 4`` pixels squared.
    dt : float
        The time step.
    epsilon : float
        Half the width of `delta`.
    spacing : sequence of float, optional
        The pixel size along each axis.
    """
    check_number("alpha", alpha)
    check_positive("dt", dt)
    check_positive("epsilon", epsilon)
    with operands(phi, backend) as call:
        phi, labels = call.field("phi", phi), call.free_labels()
        steps = check_spacing(spacing, phi.ndim)
        faces = Faces([alpha / step for step in steps]).written_out(call.backend.xp, labels)
        flow = Flow(dt, epsilon, math.inf, math.inf)
        return call.give_back(
            call.backend.level_set_step(phi, call.layer("speed", speed), faces, labels, steps, flow)
        )


def reinitialise(
    phi: Any, band: int = 4, *, spacing: Sequence[float] | None = None, backend: str | Backend = "auto"
) -> Any:
    """Make phi a signed distance within `band` pixels of its zero set, and constant beyond.

    Unlike `signed_distance` of ``phi < 0``, this keeps the zero set's place between the pixels.
    """
    check_integer("band", band)
    with operands(phi, backend) as call:
        phi = call.field("phi", phi)
        steps = check_spacing(spacing, phi.ndim)
        return call.give_back(call.backend.reinitialise(phi, steps, band * phi.ndim, band * min(steps)))


def signed_distance(
    mask: Any, *, spacing: Sequence[float] | None = None, backend: str | Backend = "auto"
) -> Any:
    """The exact Euclidean distance to a mask's boundary, negative inside.

    The boundary lies half the finest spacing from the pixel centres beside it. If the mask
    has no boundary, the distance is infinite.

    Examples
    --------
    >>> signed_distance([[True, True, False, False]]).tolist()
    [[-1.5, -0.5, 0.5, 1.5]]
    """
    with operands(mask, backend) as call:
        mask = call.field("mask", mask, bool)
        return call.give_back(call.backend.signed_distance(mask, check_spacing(spacing, mask.ndim)))
