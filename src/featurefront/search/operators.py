"""Mating and variation of genes in [0, 1]."""

import math

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import compiled

Genes = NDArray[np.float64]
Indices = NDArray[np.intp]

# Of both crossover and mutation. The larger it is, the nearer children stay to their parents.
DISTRIBUTION_INDEX = 20
_POWER = DISTRIBUTION_INDEX + 1.0


def tournament(keys: NDArray[np.float64], count: int, rng: np.random.Generator) -> Indices:
    """The winners of `count` binary tournaments among members drawn with replacement.

    `keys` has a row a member. Rows are compared lexicographically and the lower wins; on a full tie, the
    first drawn.
    """
    first, second = rng.integers(len(keys), size=(2, count))
    deciding = (keys[first] != keys[second]).argmax(axis=1)
    return np.where(keys[second, deciding] < keys[first, deciding], second, first)


def cross(genes: Genes, pool: Indices, rng: np.random.Generator) -> Genes:
    """Children of the rows in `pool`, by simulated binary crossover (Deb and Agrawal 1995).

    With h = len(pool) // 2, entries i and h + i give children i and h + i; an odd entry is unused. Each gene
    is left alone with probability 1/2. Otherwise the parents' values p and q become
    (p + q) / 2 +- beta (p - q) / 2, clipped to [0, 1]. The sign of beta is a coin flip, and its magnitude is
    (2u)^(1/21) for a uniform u <= 1/2, else (2 - 2u)^(-1/21).
    """
    children = genes[pool[: len(pool) // 2 * 2]]
    coins = rng.integers(8, size=children.size // 2, dtype=np.uint8)
    # The logarithm of |beta| is an exponential draw of either sign, which is much cheaper than a power.
    sites = np.flatnonzero(coins >= 4)
    _blend(children.reshape(2, -1), sites, coins, rng.standard_exponential(len(sites)))
    return children


@compiled
def _blend(pairs: Genes, sites: Indices, coins: NDArray[np.uint8], exponentials: NDArray[np.float64]) -> None:
    for draw, site in enumerate(sites):
        p, q = pairs[0, site], pairs[1, site]
        # Arithmetic on the two low coins, as a branch on either would be mispredicted half the time.
        side, sign = (coins[site] & 2) - 1.0, (coins[site] & 1) * 2 - 1.0
        beta = sign * math.exp(side * exponentials[draw] * (1 / _POWER))
        middle, reach = (p + q) / 2, beta * (p - q) / 2
        pairs[0, site] = min(max(middle + reach, 0.0), 1.0)
        pairs[1, site] = min(max(middle - reach, 0.0), 1.0)


def mutate(genes: Genes, rng: np.random.Generator) -> Genes:
    """A copy in which each of a row's n genes has had a polynomial mutation with probability 1/n.

    This is the bounded form of Deb and Goyal (1996).
    """
    mutants = genes.copy()
    count = rng.binomial(genes.size, 1 / genes.shape[1])
    sites = rng.choice(genes.size, count, replace=False, shuffle=False)
    flat = mutants.reshape(-1)
    flat[sites] = polynomial_step(flat[sites], rng.random(count))
    return mutants


def polynomial_step(values: Genes, uniforms: NDArray[np.float64]) -> Genes:
    """Where a mutation takes each value: a draw of 0 takes it to 0, 1/2 leaves it, and 1 takes it to 1.

    >>> polynomial_step(np.array([0.5]), np.array([0.25])).round(5)
    array([0.46753])
    """
    down = uniforms <= 0.5
    tail = 2 * np.minimum(uniforms, 1 - uniforms)
    behind = np.where(down, 1 - values, values)
    step = 1 - (tail + (1 - tail) * behind**_POWER) ** (1 / _POWER)
    return (values + np.where(down, -step, step)).clip(0, 1)
