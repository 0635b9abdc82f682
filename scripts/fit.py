#!/usr/bin/env python3
"""Fits the polynomials of asc-ir/src/math, and prints their coefficients as Rust.

Usage: scripts/fit.py [FUNCTION ...]    (needs mpmath, numpy and scipy)

Each fit minimises the greatest weighted error on a dense grid, as a linear program. Coefficients
are rounded to f32 one at a time, lowest first, and the rest are fitted again to make up for it.
"""

import sys
from dataclasses import dataclass
from typing import Callable

import mpmath as mp
import numpy as np
from scipy.optimize import linprog

mp.mp.prec = 120
GRID_POINTS = 2000


@dataclass
class Fit:
    """A polynomial P of `degree` that minimises |P(x) - target(x)| * weight(x) on `interval`."""

    target: Callable
    weight: Callable
    interval: tuple[float, float]
    degree: int


FITS = {
    # expm1(r) = r + r^2 P(r), to the least relative error.
    "expm1f": Fit(
        target=lambda r: (mp.expm1(r) - r) / r**2,
        weight=lambda r: abs(r**2 / mp.expm1(r)),
        interval=(-0.291, 0.414),
        degree=5,
    ),
}


def minimax(basis, values):
    """The c that minimises max |basis @ c - values|."""
    # The solver's tolerance is absolute, so it gets what least squares leaves, scaled to one.
    start = np.linalg.lstsq(basis, values, rcond=None)[0]
    residual = values - basis @ start
    scale = np.abs(residual).max()
    ones = np.ones((len(values), 1))
    solution = linprog(
        c=[0] * len(start) + [1],
        A_ub=np.block([[basis, -ones], [-basis, -ones]]),
        b_ub=np.concatenate([residual, -residual]) / scale,
        bounds=(None, None),
    )
    if not solution.success:
        sys.exit(f"the fit failed: {solution.message}")
    return start + solution.x[:-1] * scale


def solve(fit):
    """The f32 coefficients, lowest first, and their greatest weighted error."""
    low, high = fit.interval
    angles = np.pi * (np.arange(GRID_POINTS) + 0.5) / GRID_POINTS
    grid = (low + high) / 2 + (high - low) / 2 * np.cos(angles)
    weights = np.array([float(fit.weight(mp.mpf(x))) for x in grid])
    values = np.array([float(fit.target(mp.mpf(x))) for x in grid]) * weights
    basis = np.vander(grid, fit.degree + 1, increasing=True) * weights[:, None]
    coefficients = []
    for power in range(fit.degree + 1):
        coefficients.append(np.float32(minimax(basis[:, power:], values)[0]))
        values = values - basis[:, power] * float(coefficients[-1])
    return coefficients, np.abs(values).max()


def main():
    for name in sys.argv[1:] or FITS:
        if name not in FITS:
            sys.exit(f"no fit is named {name}; there are: {', '.join(FITS)}")
        coefficients, error = solve(FITS[name])
        print(f"// {name}: weighted error 2^{np.log2(error):.1f}")
        print(f"[{', '.join(map(str, coefficients))}]")


if __name__ == "__main__":
    main()
