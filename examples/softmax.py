"""A whole job in KernelBench's form. Race it with: photofinish run examples/softmax.py"""

from __future__ import annotations

import torch

rows = 4096
columns = 4096


class Model(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        exponentials = torch.exp(x - x.amax(dim=1, keepdim=True))
        return exponentials / exponentials.sum(dim=1, keepdim=True)


class ModelNew(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.softmax(x, dim=1)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(rows, columns)]
