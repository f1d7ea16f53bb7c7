"""How many more ads it takes to know a figure, and what more would bring."""

from math import ceil

#: With a wider 95% interval, or fewer ads behind it, a figure says too little to stop on.
WIDEST, FEWEST_SCORED, FEWEST_HOLDING = 0.2, 20, 10
MORE_ADS = 20
# The share of errors falls with this power of the number of tagged ads.
_LEARNING_POWER = 0.4


def ads_to_tell(ads: int, counted: int, fewest: int, width: float) -> int:
    """To add to `ads`, of which `counted` bear on the figure. An interval narrows with their square root."""
    times = max(fewest / max(counted, 1), (width / WIDEST) ** 2)
    return max(ceil(ads * (times - 1)), 0)


def gain(f1: float, ads: int) -> float:
    """In F1, from MORE_ADS more."""
    return round((1 - f1) * (1 - (ads / (ads + MORE_ADS)) ** _LEARNING_POWER), 4)
