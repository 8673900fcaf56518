"""The subsets that a search may propose, as masks over bits."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Masks

Objectives = NDArray[np.float64]


@dataclass(frozen=True)
class Space:
    """Bit `i` brings `sizes[i]` features. A mask is admissible when it brings from `least` to `most`."""

    sizes: NDArray[np.intp]
    least: int
    most: int

    @property
    def n_bits(self) -> int:
        return len(self.sizes)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every bit is one feature."""
        return bool((self.sizes == 1).all())

    def totals(self, masks: Masks) -> NDArray[np.intp]:
        totals = np.count_nonzero(masks, axis=1)
        if not self.is_plain:
            grouped = np.flatnonzero(self.sizes > 1)
            totals += masks[:, grouped] @ (self.sizes[grouped] - 1)
        return totals

    def admits(self, masks: Masks) -> NDArray[np.bool_]:
        totals = self.totals(masks)
        return (self.least <= totals) & (totals <= self.most)

    @cached_property
    def counts_by_total(self) -> dict[int, int]:
        """How many admissible masks bring each number of features."""
        counts = {0: 1}
        for size, n_bits in Counter(self.sizes.tolist()).items():
            grown: Counter[int] = Counter()
            ways = 1
            for taken in range(min(n_bits, self.most // size) + 1):
                for total, count in counts.items():
                    if total + taken * size <= self.most:
                        grown[total + taken * size] += count * ways
                ways = ways * (n_bits - taken) // (taken + 1)
            counts = grown
        return {total: counts[total] for total in sorted(counts) if total >= self.least}

    @cached_property
    def count(self) -> int:
        """The number of admissible masks.

        >>> Space(np.array([1, 1, 2]), least=1, most=2).count
        4
        """
        if self.least <= 1 and self.most >= self.sizes.sum():
            return 2**self.n_bits - self.least
        return sum(self.counts_by_total.values())

    def repair(self, masks: Masks, rng: np.random.Generator, priorities: NDArray | None = None) -> Masks:
        """Make masks admissible by dropping their bits of lowest priority, or adding those of highest.

        Priorities have the shape of `masks` or of one mask, and are random unless given. A mask far above
        the cap gets a random size: otherwise a search under a tight cap would start from one size only.
        """
        rows = np.flatnonzero(~self.admits(masks))
        if not len(rows):
            return masks
        repaired = masks.copy()
        for row, total in zip(rows, self.totals(masks[rows]), strict=True):
            own = (
                rng.random(self.n_bits)
                if priorities is None
                else np.broadcast_to(priorities, masks.shape)[row]
            )
            cap = int(rng.choice(self._reachable) if total > 2 * self.most else self.most)
            order = np.lexsort((-own, ~masks[row]))
            repaired[row] = False
            repaired[row, self._first_to_fit(order, int(np.count_nonzero(masks[row])), cap)] = True
        return repaired

    @cached_property
    def _reachable(self) -> NDArray[np.intp]:
        return np.arange(self.least, self.most + 1) if self.is_plain else np.array(list(self.counts_by_total))

    def _first_to_fit(self, order: NDArray[np.intp], n_wanted: int, cap: int) -> list[int] | NDArray[np.intp]:
        """The earliest bits of `order` that together bring from `least` to `cap` features.

        Bits after the first `n_wanted` are taken only to reach `least`.
        """
        if self.is_plain:
            return order[: min(max(n_wanted, self.least), cap)]
        sizes = self.sizes[order].tolist()
        later_sums = [1]  # as bit sets: the totals that the bits after each place can make
        for size in reversed(sizes[1:]):
            later_sums.append((later_sums[-1] | later_sums[-1] << size) & ((2 << cap) - 1))
        allowed = (2 << cap) - (1 << int(self.least))  # likewise: what the bits yet to be taken may add up to
        taken = []
        for place, (bit, size, sums) in enumerate(
            zip(order.tolist(), sizes, reversed(later_sums), strict=True)
        ):
            if place >= n_wanted and allowed & 1:
                break
            if sums & (allowed >> size):
                taken.append(bit)
                allowed >>= size
        return taken
