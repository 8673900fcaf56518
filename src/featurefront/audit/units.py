"""Whether new values are in another unit than training's, rather than from other people or later times."""

from collections.abc import Sequence

import numpy as np

from featurefront.arrays import Floats
from featurefront.model.hazards import Baseline, ProportionalHazards
from featurefront.model.model import Model
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target

_FEWEST = 3  # rows that show it: one or two odd ones never stop a batch
_ENOUGH_FOR_A_SPREAD = 10
_LEAST_FACTOR = 1.5  # miles to kilometres is 1.6
_FAR = 3
_FAR_FOR_AN_OUTCOME = 5  # short of that, a validation should show the difference, and not stop at it


def is_in_other_unit(numbers: Floats, trained: Sequence[float]) -> bool:
    """`trained` holds the quantiles of a profile.

    A subgroup stays within the training range. A later year, or a count that runs on, leaves the range, but
    its spread does not grow with its size.

    >>> glucose = [60, 80, 95, 110, 125, 150, 200]
    >>> is_in_other_unit(np.array([5.1, 6.4, 7.0]), glucose), is_in_other_unit(np.arange(150.0, 220), glucose)
    (True, False)
    """
    if len(numbers) < _FEWEST or trained[0] == trained[-1]:
        return False
    with np.errstate(all="ignore"):
        tests = (_are_far_off, _are_rescaled, _are_other_degrees, _are_shrunk, _are_recoded)
        return any(test(numbers, trained) for test in tests)


def _are_far_off(numbers: Floats, trained: Sequence[float]) -> bool:
    """A fifth of them are several times larger, or smaller, than any in training. One site's rows may be."""
    least, most = trained[0], trained[-1]
    is_far = (np.abs(numbers) > _FAR * max(-least, most)) | ((numbers > 0) & (numbers < least / _FAR))
    return bool(is_far.sum() >= max(_FEWEST, len(numbers) / 5))


def _are_rescaled(numbers: Floats, trained: Sequence[float]) -> bool:
    """Many lie outside the range, and their median and their spread have changed by one factor."""
    least, _, low, middle, high, _, most = trained
    new_low, new_middle, new_high = np.quantile(numbers, [0.25, 0.5, 0.75])
    if min(middle, new_middle) <= 0:
        return False
    factor, n_outside = new_middle / middle, ((numbers < least) | (numbers > most)).sum()
    size = max(factor, 1 / factor)
    if len(numbers) < _ENOUGH_FOR_A_SPREAD:
        return bool(n_outside == len(numbers) and size >= 2 * _LEAST_FACTOR)
    # A long tail keeps most of its values inside the range, even when they are ten times as large.
    is_outside = n_outside >= max(_FEWEST, len(numbers) * (0.1 if size >= 8 else 0.5))
    widening = (new_high - new_low) / (high - low) / factor
    return bool(size >= _LEAST_FACTOR and is_outside and 0.55 < widening < 1.8)


def _are_other_degrees(numbers: Floats, trained: Sequence[float]) -> bool:
    """Most lie outside the range, and converted between Celsius and Fahrenheit they look like training's."""
    least, lowest, low, _, high, highest, most = trained
    if len(numbers) < _ENOUGH_FOR_A_SPREAD or ((numbers < least) | (numbers > most)).mean() < 0.5:
        return False
    quartiles = np.quantile(numbers, [0.25, 0.5, 0.75])
    return any(
        lowest <= middle <= highest and 0.7 < (new_high - new_low) / (high - low) < 1.4
        for new_low, middle, new_high in (quartiles * 1.8 + 32, (quartiles - 32) / 1.8)
    )


def _are_shrunk(numbers: Floats, trained: Sequence[float]) -> bool:
    """In a range that reaches down to 0, they are fractions far below even the smallest usual values."""
    _, lowest, _, _, high, highest, _ = trained
    if len(numbers) < _ENOUGH_FOR_A_SPREAD or not (numbers % 1).any():
        return False
    middle, top = np.quantile(np.abs(numbers), [0.5, 0.95])
    return bool(0 < middle < lowest / _FAR or 0 < top < min(max(highest, -lowest) / 80, high / 10))


def _are_recoded(numbers: Floats, trained: Sequence[float]) -> bool:
    """Two codes have moved by one, as from 0 and 1 to 1 and 2."""
    if len(codes := np.unique(trained)) != 2 or codes[1] - codes[0] != 1:
        return False
    values, counts = np.unique(numbers, return_counts=True)
    is_moved = len(values) == 2 and set((values - codes).tolist()) in ({1}, {-1})
    return bool(is_moved and counts.min() >= max(_FEWEST, len(numbers) / 10))


def outcome_factor(target: Target, predicted: Floats, model: Model | None) -> float | None:
    """If new rows' outcomes are in another unit, about how many times as large as training's they are."""
    with np.errstate(all="ignore"):
        if isinstance(target, Survival) and model and isinstance(model.link, ProportionalHazards):
            return _factor_of_times(target, predicted, model.link.baseline)
        return _factor_of_numbers(target.values, predicted) if target.measured_as == "numbers" else None


def _factor_of_times(target: Survival, scores: Floats, baseline: Baseline) -> float | None:
    """Follow-up that is merely longer or shorter still has the events that the model expects within it."""
    factor = float(target.own_times.max() / baseline.follow_up)
    passed, hazards = np.interp([target.entries, target.times], [0, *baseline.times], [0, *baseline.hazards])
    expected = float(np.clip((hazards - passed) * np.exp(scores), 0, _FAR).sum())
    observed = int((target.is_event & (target.times <= baseline.follow_up)).sum())
    fewer, more = (observed, expected) if factor > 1 else (expected, observed)
    is_clear = more > 2 * fewer and np.sqrt(more) - np.sqrt(fewer) > 2  # four Poisson standard errors
    return factor if is_clear and not 1 / _FAR < factor < _FAR else None


def _factor_of_numbers(outcomes: Floats, predicted: Floats) -> float | None:
    """The outcomes are several times smaller, or larger, than their predictions."""
    if len(outcomes) < _ENOUGH_FOR_A_SPREAD:
        return None
    size, expected = (np.sqrt(np.mean(np.square(each, dtype=float))) for each in (outcomes, predicted))
    if size < expected / _FAR_FOR_AN_OUTCOME:
        return float(size / expected) if (outcomes != 0).mean() > 0.5 else None
    # A weak model's predictions are small beside any outcomes, so the outcomes must follow them too.
    x, y = predicted - predicted.mean(), outcomes - outcomes.mean()
    slope = float(x @ y / (x @ x))
    if slope - 4 * np.std(y - slope * x) / np.sqrt(x @ x) > _FAR_FOR_AN_OUTCOME:
        return slope
    factor = float(np.median(outcomes) / np.median(predicted))
    return factor if min(outcomes.min(), predicted.min()) > 0 and factor > _FAR_FOR_AN_OUTCOME else None
