"""usage: pytorch.py GROUP [NAME...]

Compares PyTorch on the GPU with PyTorch on the CPU, in double precision. Each NAME is the start of
the names of cases to run. `random --record` prints random.json, on an NVIDIA GPU.
"""

import copy
import itertools
import json
import sys
import unittest
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F  # noqa: N812
from models import Transformer, UNet
from operations import COMPILED_AT_RUN_TIME, OPERATIONS, c64, f16, f32, f64, u8
from torch.nn.attention import SDPBackend

GPU = "cuda"


def sample(shape, dtype):
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(shape, dtype=dtype)
    return torch.randint(0 if dtype == u8 else -9, 10, shape, dtype=dtype)


def widen(x):
    return x.to(c64 if x.is_complex() else f64 if x.is_floating_point() else x.dtype, copy=True)


def expect(got, wanted, dtype, roundings=4):
    """Errors count relative to the largest element, in units of the type's precision. The wider
    types get more of them, since they have no wider sums and approximate their functions."""
    if not isinstance(got, torch.Tensor):
        for pair in zip(got, wanted, strict=True):
            expect(*pair, dtype, roundings)
        return
    assert got.is_cuda
    got, wanted, limit = widen(got.detach().cpu()), widen(wanted.detach()), 0
    if got.is_floating_point() or got.is_complex():
        unit = torch.finfo(dtype).eps if dtype.is_floating_point or dtype.is_complex else 0
        limit = roundings * unit * (0.5 if unit > 1e-4 else 4) * wanted.abs().max().item()
    torch.testing.assert_close(got, wanted, rtol=0, atol=limit)


def operation(function, shapes, dtype):
    inputs = [sample(shape, dtype) for shape in shapes]
    expect(function(*(x.to(GPU) for x in inputs)), function(*map(widen, inputs)), dtype)


def table(operations):
    for name, (types, shapes, function) in operations.items():
        for dtype in types:
            yield f"{name} {dtype}", partial(operation, function, shapes, dtype)


def unet(dtype):
    model, inputs = UNet().to(dtype), [sample((1, 4, 8, 8), dtype), sample((1, 8), dtype)]
    with torch.no_grad():
        wanted = copy.deepcopy(model).double()(*map(widen, inputs))
        expect(model.to(GPU)(*(x.to(GPU) for x in inputs)), wanted, dtype, 8)


def attention(head_size, dtype, backward, keys=20, masked=False, causal=False):
    def run(query, key, value, upstream, mask):
        inputs = [x.requires_grad_(backward) for x in (query, key, value)]
        result = F.scaled_dot_product_attention(*inputs, mask if masked else None, is_causal=causal)
        return [result, *(torch.autograd.grad(result, inputs, upstream) if backward else ())]

    shapes = [(1, 2, length, head_size) for length in (20, keys, keys, 20)]
    inputs = [sample(shape, dtype) for shape in [*shapes, (20, keys)]]
    expect(run(*(x.to(GPU) for x in inputs)), run(*map(widen, inputs)), dtype, 8)


def dropout(head_size, dtype):
    """With zero scores and values of one, the result and the values' gradient both add up to the
    weights that were kept."""
    zeros = torch.zeros(1, 2, 20, head_size, dtype=dtype, device=GPU)
    value = (zeros + 1).requires_grad_()
    result = F.scaled_dot_product_attention(zeros, zeros, value, dropout_p=0.5)
    result.sum().backward()
    assert 0.8 < result.float().mean() < 1.2 and result.float().std() > 0.1
    expect(value.grad.float().sum(), result.float().sum().cpu(), dtype)


def fused(head_size, dtype, keys, name):
    query, key = (torch.zeros(1, 2, n, head_size, dtype=dtype, device=GPU) for n in (20, keys))
    assert SDPBackend(torch._fused_sdp_choice(query, key, key)).name == name


def attention_cases():
    yield "choice of flash", partial(fused, 64, f16, 20, "FLASH_ATTENTION")
    yield "choice of efficient", partial(fused, 160, f16, 4096, "EFFICIENT_ATTENTION")
    yield "choice of math", partial(fused, 80, f32, 20, "MATH")
    for size, dtype in (40, f32), (40, f16), (80, f16), (160, f16):
        yield f"dropout {size} {dtype}", partial(dropout, size, dtype)
    for size, dtype in itertools.product((40, 64, 80, 160, 512), (f32, f16)):
        case = partial(attention, size, dtype)
        yield f"forward {size} {dtype}", partial(case, False)
        yield f"long {size} {dtype}", partial(case, False, keys=300)
        yield f"backward {size} {dtype}", partial(case, True)
    for size, dtype in itertools.product((32, 128), (f32, f16, torch.bfloat16)):
        case = partial(attention, size, dtype)
        yield f"long {size} {dtype}", partial(case, False, keys=600)
        yield f"causal {size} {dtype}", partial(case, False, causal=True)
        yield f"masked {size} {dtype}", partial(case, True, masked=True)


def training():
    def step(model, tokens):
        optimizer = torch.optim.AdamW(model.parameters(), lr=0.01, eps=0.01)
        loss = F.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
        weights = list(model.parameters())
        return loss, *(
            torch.cat([x.flatten() for x in each]) for each in (weights, [x.grad for x in weights])
        )

    model, tokens = Transformer(), torch.randint(50, (2, 13))
    wanted = step(copy.deepcopy(model).double(), tokens)
    expect(step(model.to(GPU), tokens.to(GPU)), wanted, f32, 8)


def mixed_precision():
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.ReLU())
    reference, images = copy.deepcopy(model).double(), sample((2, 3, 4, 4), f32)
    reference(widen(images)).square().mean().backward()
    model.to(GPU, memory_format=torch.channels_last)
    optimizer, scaler = (
        torch.optim.AdamW(model.parameters(), fused=True),
        torch.amp.GradScaler(GPU, 64.0),
    )
    with torch.autocast(GPU):
        loss = model(images.pin_memory().to(GPU, non_blocking=True)).square().mean()
    scaler.scale(loss).backward()
    scaler.unscale_(optimizer)
    scaler.step(optimizer)
    expect(model[0].weight.grad, reference[0].weight.grad, f16, 8)


def graph():
    x, captured = torch.zeros(8, 8, device=GPU), torch.cuda.CUDAGraph()
    x @ x
    with torch.cuda.graph(captured):
        result = F.linear(x @ x, x, x[0])
    y = sample((8, 8), f32)
    x.copy_(y)
    captured.replay()
    expect(result, F.linear(y @ y, y, y[0]), f32)


def closed_libraries():
    assert torch.backends.cudnn.version()
    with unittest.TestCase().assertRaisesRegex(RuntimeError, "CUFFT_NOT_SUPPORTED"):
        torch.fft.fft(torch.ones(8, device=GPU))


RANDOM = {
    "rand": lambda: torch.rand(12, device=GPU),
    "rand f16": lambda: torch.rand(12, device=GPU, dtype=f16),
    "rand f64": lambda: torch.rand(6, device=GPU, dtype=f64),
    "rand twice": lambda: (torch.rand(700, device=GPU), torch.rand(700, device=GPU))[1][::64],
    "randn": lambda: torch.randn(12, device=GPU),
    "randn f16": lambda: torch.randn(12, device=GPU, dtype=f16),
    "randn f64": lambda: torch.randn(6, device=GPU, dtype=f64),
    "randn latent": lambda: torch.randn(1, 4, 32, 32, device=GPU).flatten()[::341],
    "randint": lambda: torch.randint(1000, (12,), device=GPU),
    "bernoulli": lambda: torch.empty(24, device=GPU).bernoulli_(0.4),
    "exponential": lambda: torch.empty(12, device=GPU).exponential_(),
    "dropout": lambda: F.dropout(torch.ones(24, device=GPU), 0.5),
    "multinomial": lambda: torch.multinomial(
        torch.arange(1.0, 9, device=GPU).repeat(12, 1), 1
    ).flatten(),
}


def draw(name):
    torch.manual_seed(1234)
    return RANDOM[name]()


def random(name):
    """Normal and exponential numbers pass through the GPU's approximate sine and logarithm."""
    recorded = json.loads(Path(__file__).with_name("random.json").read_text())[name]
    got, approximate = draw(name), name.startswith(("randn", "exponential"))
    expect(got, torch.tensor(recorded, dtype=got.dtype), got.dtype, 2 * approximate)


GROUPS = {
    "operations": table(OPERATIONS),
    "nvrtc": table(COMPILED_AT_RUN_TIME),
    "unet": [(str(dtype), partial(unet, dtype)) for dtype in (f32, f16)],
    "attention": attention_cases(),
    "training": [("step", training), ("mixed precision", mixed_precision)],
    "runtime": [("graph", graph), ("closed libraries", closed_libraries)],
    "random": [(name, partial(random, name)) for name in RANDOM],
}


def main(group, *names):
    if names == ("--record",):
        print(json.dumps({name: draw(name).tolist() for name in RANDOM}))
        return 0
    torch.set_num_threads(1)
    cases = [(name, case) for name, case in GROUPS[group] if name.startswith(names or "")]
    failures = 0
    for name, case in cases:
        print("case:", name, file=sys.stderr, flush=True)
        torch.manual_seed(0)
        try:
            case()
        except (AssertionError, RuntimeError) as error:
            failures += 1
            print(f"FAILED {name}:", " ".join(str(error).split())[:400], flush=True)
    print(f"{len(cases) - failures} of {len(cases)} cases pass")
    return failures > 0 or not cases


sys.exit(main(*sys.argv[1:]))
