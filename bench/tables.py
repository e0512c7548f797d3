"""Means with 95% intervals, and Markdown tables of them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# A 95% interval reaches this many standard errors to either side of the mean.
Z_95 = 1.96


@dataclass
class Estimate:
    """A measured mean, with the variance of that mean (not of a single score)."""

    mean: float
    variance: float

    def __str__(self) -> str:
        margin = Z_95 * math.sqrt(self.variance)
        return f"{self.mean:+.1f} ± {margin:.1f}"


def estimate(scores: Sequence[float]) -> Estimate:
    """Estimates the mean of independent scores."""
    variance_of_mean = statistics.variance(scores) / len(scores)
    return Estimate(statistics.fmean(scores), variance_of_mean)


def estimate_ratio(totals: Sequence[float], sizes: Sequence[int]) -> Estimate:
    """Estimates the score per unit of size, from independent samples of any sizes."""
    ratio = sum(totals) / sum(sizes)
    pairs = zip(totals, sizes, strict=True)
    residuals = estimate([total - ratio * size for total, size in pairs])
    return Estimate(ratio, residuals.variance / statistics.fmean(sizes) ** 2)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """Averages independent estimates, giving each the same weight."""
    mean = statistics.fmean(part.mean for part in estimates)
    variance = sum(part.variance for part in estimates) / len(estimates) ** 2
    return Estimate(mean, variance)


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def print_heading(caption: str, *columns: str) -> None:
    print(f"\n{caption}:\n")
    print_row(*columns)
    separators = ["---"] * len(columns)
    print_row(*separators)
