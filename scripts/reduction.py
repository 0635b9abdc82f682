#!/usr/bin/env python3
"""Prints, as Rust, the constants that asc-ir/src/math reduces angles with.

Usage: scripts/reduction.py    (needs mpmath and numpy)
"""

import mpmath as mp
import numpy as np

mp.mp.prec = 400


def split(value, widths):
    """Numbers with these counts of significant bits, whose sum is nearest to `value`."""
    parts = []
    for width in widths:
        with mp.workprec(width):
            parts.append(+value)
        value -= parts[-1]
    return [float(part) for part in parts]


def show(name, values):
    print(f"// {name}\n[{', '.join(map(str, values))}]")


def main():
    show("half_pi", map(np.float32, split(mp.pi / 2, [24, 10, 24])))
    # An f32 with an exponent field of at least `field` is a multiple of 2^(field - 150), so
    # multiples of 2^(152 - field) in its factor add only whole turns.
    windows = [mp.fmod(2 / mp.pi, mp.ldexp(1, 152 - field)) for field in range(128, 256, 16)]
    heads, tails = zip(*(split(window, [53, 53]) for window in windows))
    show("heads", heads)
    show("tails", tails)


if __name__ == "__main__":
    main()
