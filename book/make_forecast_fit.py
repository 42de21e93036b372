"""Fit the network of `lib.curves.extrapolation` to pilots cut from published curves."""

from typing import NamedTuple

import numpy as np
import torch
from make_forecast_curves import Published, power_law, random_pilot, warped
from torch import nn

from lib.curves.extrapolation import DOUBLINGS, MEDIAN, ODDS, Layers, describe

# Which curves are drawn: their kind, how much they are warped, their share of the pilots, and the
# weight of each of their pilots in the loss.
MIX = [
    ("networks", 0, 0.28, 1),
    ("networks", 0.3, 0.1, 1),
    ("other learners", 0, 0.46, 2),
    ("large networks", 0.9, 0.11, 2),
    ("power laws", 0, 0.05, 1),
]
CAUTION = 1.1  # new families surprise more than taught ones, so each quantile is aimed further out
EMPHASIS = [2, 2, 3, 1, 2, 1, 3, 2, 2]  # of each quantile in the loss
WIDTH, BATCH, JITTER = 80, 512, 0.05


class Lessons(NamedTuple):
    """For each pilot: what the network reads, what came next, its weight, and whose curve it is."""

    features: np.ndarray
    later: np.ndarray
    weights: np.ndarray
    families: np.ndarray


def lessons(curves: list[Published], count: int, seed: int) -> Lessons:
    """Cut this many pilots at random."""
    rng = np.random.default_rng(seed)
    curves = curves + [power_law(rng) for _ in range(500)]
    rows = []
    for kind, strength, share, weight in MIX:
        own, goal = [one for one in curves if one.kind == kind], len(rows) + share * count
        while own and len(rows) < goal:
            one = own[rng.integers(len(own))]
            if cut := random_pilot(warped(one.curve, strength, rng), rng):
                rows.append((describe(cut[0]), cut[1], weight, one.family))
    return Lessons(*map(np.array, zip(*rows)))


def quantiles(outputs: torch.Tensor) -> torch.Tensor:
    """Repeat the end of the library's `quantiles`, for a batch and without its sorting."""
    odds = torch.tensor(ODDS, dtype=outputs.dtype)
    scale = outputs[:, -1, None, None].clamp(-6, 3).exp()
    raw = outputs[:, :-1].unflatten(1, (len(DOUBLINGS), len(ODDS)))
    start = raw[:, :1] - raw[:, :1, MEDIAN, None] + 0.3 * odds
    falls = nn.functional.softplus(raw[:, 1:] - 0.5 * odds)
    return 0.1 * scale * torch.cat([start, -falls], dim=1).cumsum(dim=1)


def fit(taught: Lessons, left_out: list[str], steps: int) -> Layers:
    """Minimise the pinball loss on all but these families. The weights keep three decimals."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    used = ~np.isin(taught.families, left_out)
    features, later, weights = (torch.tensor(part[used]).float() for part in taught[:3])
    weights = weights[:, None, None] * later.isfinite()[:, :, None] * torch.tensor(EMPHASIS)
    later, levels = later.nan_to_num()[:, :, None], torch.tensor(CAUTION * ODDS).sigmoid().float()
    network = nn.Sequential(
        nn.Linear(features.shape[1], WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, len(DOUBLINGS) * len(ODDS) + 1),
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.1)
    for _ in range(steps):
        batch = torch.randint(len(features), (BATCH,))
        inputs = features[batch] + JITTER * torch.randn(BATCH, features.shape[1])
        gaps = later[batch] - quantiles(network(inputs))
        loss = (weights[batch] * gaps * (levels - (gaps < 0).float())).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    rounded = [values.detach().double().numpy().round(3) for values in network.parameters()]
    return [(weights.T, biases) for weights, biases in zip(rounded[::2], rounded[1::2])]
