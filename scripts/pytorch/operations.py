"""Each operation as a PyTorch user would write it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional

from .names import Problem

Tensor = Any


@dataclass
class Computation:
    call: Callable[[], Tensor]
    inputs: list[Tensor]
    flops: float
    weights: list[Tensor] = field(default_factory=list)
    checked: Callable[[], Tensor] | None = None  # What to hold against float64, if not the call's result.
    capturable: bool = True


class Maker:
    """Draws the same values, rounded to `stored`, whatever device and type they are then computed in."""

    def __init__(self, device: str, stored: Any, dtype: Any) -> None:
        self.device, self.stored, self.dtype = device, stored, dtype
        self.generator = torch.Generator().manual_seed(1)

    def __call__(self, *shape: int, low: float = -1, high: float = 1) -> Tensor:
        values = torch.empty(shape).uniform_(low, high, generator=self.generator)
        return values.to(self.stored).to(self.device, self.dtype)

    def image(self, *shape: int, layout: str = "nhwc") -> Tensor:
        return self(*shape).contiguous(
            memory_format=torch.channels_last if layout == "nhwc" else torch.contiguous_format
        )

    def module(self, module: Any, hidden: int) -> Any:
        """With weights in ±1/√hidden, and one bias a gate."""
        module = module.to(self.device, self.dtype)
        for name, weights in module.named_parameters():
            limit = 0 if name.startswith("bias_hh") else hidden**-0.5
            weights.data.copy_(self(*weights.shape, low=-limit, high=limit))
            weights.requires_grad_(limit > 0)
        return module


def add(problem: Problem, make: Maker) -> Computation:
    (n,) = problem.sizes("n")
    a, b = make(n), make(n)
    c = torch.empty_like(a)
    return Computation(lambda: torch.add(a, b, out=c), [a, b], n)


def gemm(problem: Problem, make: Maker) -> Computation:
    m, n, k = problem.sizes("m n k")
    a = make(k, m).T if problem.values["trans"][0] == "t" else make(m, k)
    b = make(n, k).T if problem.values["trans"][1] == "t" else make(k, n)
    c = a.new_empty(m, n)
    return Computation(lambda: torch.mm(a, b, out=c), [a, b], 2 * m * n * k)


def conv(problem: Problem, make: Maker) -> Computation:
    n, c, h, w, k, r, s, groups = problem.sizes("n c h w k r s groups")
    x = make.image(n, c, h, w, layout=problem.values["layout"])
    weights = make.image(k, c // groups, r, s, layout=problem.values["layout"])
    stride, pad, dilation = map(problem.pair, ["stride", "pad", "dilation"])
    p, q = (
        (size + 2 * pad[i] - dilation[i] * (taps - 1) - 1) // stride[i] + 1
        for i, (size, taps) in enumerate([(h, r), (w, s)])
    )
    return Computation(
        lambda: functional.conv2d(x, weights, None, stride, pad, dilation, groups),
        [x],
        2 * n * p * q * weights.numel(),
        [weights],
    )


def matrix_elements(module: Any) -> int:
    return sum(weights.numel() for weights in module.parameters() if weights.dim() == 2)


def lstm_step(problem: Problem, make: Maker) -> Computation:
    width, hidden, batch = problem.sizes("input hidden batch")
    cell = make.module(torch.nn.LSTMCell(width, hidden), hidden).requires_grad_(False)
    x, h, c = make(batch, width), make(batch, hidden), make(batch, hidden)
    return Computation(
        lambda: cell(x, (h, c))[0], [x, h, c], 2 * batch * matrix_elements(cell), list(cell.parameters())
    )


def lstm_seq(problem: Problem, make: Maker) -> Computation:
    width, hidden, batch, steps, layers = problem.sizes("input hidden batch steps layers")
    lstm = make.module(torch.nn.LSTM(width, hidden, layers), hidden).requires_grad_(False).eval()
    x, h, c = make(steps, batch, width), make(layers, batch, hidden), make(layers, batch, hidden)
    call = torch.no_grad()(lambda: lstm(x, (h, c))[0])
    return Computation(call, [x, h, c], 2 * steps * batch * matrix_elements(lstm), list(lstm.parameters()))


def lstm_train(problem: Problem, make: Maker) -> Computation:
    width, hidden, batch, steps, layers = problem.sizes("input hidden batch steps layers")
    is_mixed = make.dtype in (torch.float16, torch.bfloat16)
    compute_type, make.dtype = make.dtype, torch.float32 if is_mixed else make.dtype
    lstm, head = (
        make.module(module, hidden) for module in (torch.nn.LSTM(width, hidden, layers), torch.nn.Linear(hidden, 1))
    )
    x, targets = make(steps, batch, width), make(batch, 1, low=0.5, high=1.5)
    trained = [weights for module in (lstm, head) for weights in module.parameters() if weights.requires_grad]
    optimiser = torch.optim.Adam(trained, fused=True)
    scaler = torch.amp.GradScaler(make.device, 32.0 * batch, enabled=compute_type == torch.float16)

    def step() -> Tensor:
        optimiser.zero_grad()
        with torch.autocast(make.device, compute_type if is_mixed else None, enabled=is_mixed):
            loss = functional.mse_loss(head(lstm(x)[0][-1]), targets)
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
        return loss.detach()

    def gradients() -> Tensor:
        step()
        return torch.cat([weights.grad.flatten() for weights in trained])

    flops = 6 * steps * batch * matrix_elements(lstm) - 8 * batch * hidden * (steps * width + 3 * layers * hidden)
    return Computation(step, [x, targets], flops, trained * 7, gradients, capturable=False)


def pool(problem: Problem, make: Maker) -> Computation:
    x = make.image(*problem.sizes("n c h w"))
    function = functional.max_pool2d if problem.values["mode"] == "max" else functional.avg_pool2d
    window, stride, pad = map(problem.pair, ["window", "stride", "pad"])
    taps = function(x, window, stride, pad).numel() * window[0] * window[1]
    return Computation(lambda: function(x, window, stride, pad), [x], taps)


def batchnorm(problem: Problem, make: Maker) -> Computation:
    x = make.image(*problem.sizes("n c h w"))
    make.dtype = torch.promote_types(make.dtype, torch.float32)
    c = x.shape[1]
    scale, bias = make(c), make(c)
    training = problem.values["mode"] == "training"
    mean, variance = (None, None) if training else (make(c), make(c, low=0.5, high=1.5))
    return Computation(
        lambda: functional.batch_norm(x, mean, variance, scale, bias, training),
        [x],
        x.numel() * (5 if training else 2),
        [x] * training,
    )


def activation(problem: Problem, make: Maker) -> Computation:
    x = make(*problem.sizes("n"))
    y = torch.empty_like(x)
    calls = {
        "relu": lambda: torch.clamp_min(x, 0, out=y),
        "sigmoid": lambda: torch.sigmoid(x, out=y),
        "tanh": lambda: torch.tanh(x, out=y),
    }
    return Computation(calls[problem.values["function"]], [x], x.numel())


def copy(problem: Problem, make: Maker) -> Computation:
    source = make(*problem.sizes("n"))
    target = torch.empty_like(source)
    direction, is_pinned = problem.values["direction"], problem.values["memory"] == "pinned"
    host = torch.empty(source.shape, dtype=source.dtype, pin_memory=is_pinned).copy_(source)
    source, target = host if direction == "h2d" else source, host.zero_() if direction == "d2h" else target
    return Computation(
        lambda: target.copy_(source, non_blocking=True), [], 0, [source] * (direction == "d2d"), capturable=is_pinned
    )


OPERATIONS = {
    each.__name__: each
    for each in [add, gemm, conv, lstm_step, lstm_seq, lstm_train, pool, batchnorm, activation, copy]
}
