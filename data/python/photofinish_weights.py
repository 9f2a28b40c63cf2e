"""Giving a ModelNew the weights of Model."""

from __future__ import annotations

import importlib
import random
import sys
from typing import Any


def seed_all(seed: int) -> None:
    importlib.import_module("torch").manual_seed(seed)
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 2**32)


def is_lazy(tensor: Any) -> bool:
    """Whether it has no shape until its layer is first called."""
    return bool(importlib.import_module("torch").nn.parameter.is_lazy(tensor))


def fingerprints(weights: dict[str, Any]) -> set[tuple[int, ...]]:
    """For each, how often each byte occurs in it. That is the same once it is transposed or reshaped."""
    byte = importlib.import_module("torch").uint8
    drawn = [each.contiguous().view(-1) for each in weights.values() if not is_lazy(each) and each.numel()]
    return {tuple(each.view(byte).bincount().tolist()) for each in drawn}


def copy_weights(model: Any, new_model: Any) -> None:
    """By name. Under other names, the same seed has usually drawn the same weights; if not, they go in their order."""
    ours, theirs = model.state_dict(), new_model.state_dict()
    if ours.keys() != theirs.keys() and len(ours) == len(theirs) and fingerprints(ours) != fingerprints(theirs):
        ours = {name: list(ours.values())[i] for i, name in enumerate(theirs)}
    if all(name in ours and (is_lazy(each) or ours[name].shape == each.shape) for name, each in theirs.items()):
        new_model.load_state_dict({name: ours[name] for name in theirs})
