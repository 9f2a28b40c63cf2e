"""Giving a ModelNew the weights of Model: by the same seed, as in KernelBench, or else by a copy."""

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


def missing_weights(model: Any, new_model: Any) -> dict[str, Any] | None:
    """Model's weights under the new one's names: by name, or else in their order. None if it has them, or none fit."""
    ours, theirs = model.state_dict(), new_model.state_dict()
    if ours.keys() != theirs.keys() and len(ours) == len(theirs):
        ours = {name: list(ours.values())[i] for i, name in enumerate(theirs)}
    if not all(name in ours and (is_lazy(each) or ours[name].shape == each.shape) for name, each in theirs.items()):
        return None
    if all(not is_lazy(each) and each.cpu().to_dense().equal(ours[name].to_dense()) for name, each in theirs.items()):
        return None
    return {name: ours[name] for name in theirs}


def with_weights(model: Any, weights: dict[str, Any]) -> Any:
    model.load_state_dict(weights)
    return model
