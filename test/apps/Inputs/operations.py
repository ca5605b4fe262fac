"""Everyday PyTorch operations: name -> (types, shapes of the inputs, function)."""

import torch
import torch.nn.functional as F  # noqa: N812

f16, bf16, f32, f64 = torch.float16, torch.bfloat16, torch.float32, torch.float64
i8, u8, i32, i64 = torch.int8, torch.uint8, torch.int32, torch.int64
c32, c64 = torch.complex64, torch.complex128

ONE, REAL, FLOATS = [f32], [f32, f16], [f32, f16, bf16, f64]
MIXED, INTEGERS = [f32, f16, i64], [i32, i64, u8]
ALL = [*FLOATS, *INTEGERS, i8]
X, XY, IMAGE, SQUARES = [(5, 37)], [(5, 37), (5, 37)], [(2, 4, 6, 6)], [(3, 5, 5)]


def indices(x, limit, count=7):
    return (torch.arange(count, device=x.device) * 3 + 1) % limit


def invertible(x):
    return x + 4 * torch.eye(x.shape[-1], dtype=x.dtype, device=x.device)


def gradient(function):
    def differentiate(*inputs):
        inputs = [x.requires_grad_() for x in inputs]
        return torch.autograd.grad(function(*inputs).square().sum(), inputs)

    return differentiate


def batch_norm(x, training):
    mean = torch.zeros(4, dtype=x.dtype, device=x.device)
    return F.batch_norm(x, mean, mean + 1, mean + 2, mean + 0.5, training), mean


def recurrent(kind):
    def run(x):
        torch.manual_seed(0)
        return kind(6, 8).to(x.device, x.dtype)(x)[0]

    return run


def with_cudnn_turned_on(x, weight):
    torch.backends.cudnn.enabled = torch.backends.cudnn.benchmark = True
    return F.conv2d(x, weight)


OPERATIONS = {
    "add": ([*ALL, c32], XY, lambda x, y: x + y),
    "sub": (MIXED, XY, lambda x, y: x - 2 * y),
    "mul": ([*ALL, c32], XY, torch.mul),
    "div": (FLOATS, XY, lambda x, y: x / (y.abs() + 1)),
    "floor_divide": (INTEGERS, XY, lambda x, y: x // (y.abs() + 1)),
    "remainder": ([f32, i64], X, lambda x: x % 3),
    "broadcast": (REAL, [(5, 1, 7), (3, 7)], torch.add),
    "pow": (REAL, XY, lambda x, y: (x.abs() + 0.5) ** y),
    "square": (MIXED, X, lambda x: x**2),
    "sqrt": (FLOATS, X, lambda x: x.abs().sqrt()),
    "rsqrt": (REAL, X, lambda x: (x.abs() + 1).rsqrt()),
    "reciprocal": (REAL, X, lambda x: (x.abs() + 1).reciprocal()),
    "log": (FLOATS, X, lambda x: (x.abs() + 1).log()),
    "log1p": (ONE, X, lambda x: x.abs().log1p()),
    "atan2": (ONE, XY, torch.atan2),
    **{name: (FLOATS, X, getattr(torch, name)) for name in ("exp", "sin", "tanh", "sigmoid")},
    **{name: (REAL, X, getattr(torch, name)) for name in ("cos", "erf", "floor", "round", "expm1")},
    **{name: (MIXED, X, getattr(torch, name)) for name in ("neg", "abs", "sign")},
    **{name: (MIXED, XY, getattr(torch, name)) for name in ("maximum", "minimum", "eq", "lt")},
    "clamp": (MIXED, X, lambda x: x.clamp(-1, 1)),
    "lerp": (REAL, XY, lambda x, y: x.lerp(y, 0.3)),
    "addcmul": (REAL, XY, lambda x, y: x.addcmul(x, y, value=0.5)),
    "where": (MIXED, XY, lambda x, y: torch.where(x > 0, x, y)),
    "masked_fill": (REAL, X, lambda x: x.masked_fill(x > 0, -3)),
    "bitwise": (INTEGERS, XY, lambda x, y: (x & y, x | y, x ^ ~y, x << 2, x >> 1)),
    "logical": (ONE, XY, lambda x, y: ((x > 0) & (y > 0)).logical_not()),
    "isnan": (REAL, X, lambda x: x.log().isnan()),
    "nan_to_num": (ONE, X, lambda x: x.log().nan_to_num()),
    "convert": (MIXED, X, lambda x: [x.to(kind) for kind in (f16, bf16, f64, i32, torch.bool)]),
    # Activations
    **{name: (FLOATS, X, getattr(F, name)) for name in ("relu", "gelu", "silu")},
    **{name: (REAL, X, getattr(F, name)) for name in ("elu", "leaky_relu", "softplus", "mish")},
    "glu": (REAL, [(5, 36)], F.glu),
    "softmax": (FLOATS, X, lambda x: x.softmax(-1)),
    "softmax, long": (REAL, [(2, 1500)], lambda x: x.softmax(-1)),
    "softmax, inner": (ONE, IMAGE, lambda x: x.softmax(1)),
    "log_softmax": (REAL, X, lambda x: x.log_softmax(-1)),
    # Reductions and scans
    "sum": ([*FLOATS, i32, i64], X, lambda x: (x.sum(), x.sum(0), x.sum(1))),
    "sum, long": (ONE, [(300000,)], lambda x: x.abs().sum()),
    "mean": (FLOATS, X, lambda x: x.mean(1)),
    "var": (REAL, X, lambda x: torch.var_mean(x, 1)),
    "std": (ONE, X, torch.std),
    "norm": (REAL, X, lambda x: x.norm(dim=1)),
    "amax": (MIXED, X, lambda x: x.amax(1)),
    "min": (ONE, X, lambda x: x.min(0)),
    "argmax": (ONE, X, lambda x: x.argmax(1)),
    "any and all": (ONE, X, lambda x: ((x > 2).any(1), (x > -2).all(1))),
    "logsumexp": (ONE, X, lambda x: x.logsumexp(1)),
    "cumsum": ([f32, i64], X, lambda x: (x.cumsum(0), x.cumsum(1), x.flatten().cumsum(0))),
    "cumprod": (ONE, X, lambda x: x.cumprod(1)),
    "median": (ONE, X, lambda x: x.median(1).values),
    # Order
    "sort": (MIXED, X, lambda x: x.sort(stable=True)),
    "sort, long": (ONE, [(5000,)], lambda x: x.sort().values),
    "topk": (REAL, X, lambda x: x.topk(4).values),
    "unique": ([i64], X, lambda x: x.unique(return_counts=True)),
    "nonzero": (ONE, X, lambda x: (x > 0).nonzero()),
    "bincount": ([i64], [(90,)], lambda x: x.abs().bincount()),
    "searchsorted": (ONE, XY, lambda x, y: torch.searchsorted(x.sort().values, y)),
    # Moving data
    "transpose": (MIXED, X, lambda x: x.T.contiguous()),
    "cat": (MIXED, XY, lambda x, y: (torch.cat([x, y]), torch.cat([x, y], 1))),
    "stack": (ONE, XY, lambda x, y: torch.stack([x, y])),
    "repeat": (ONE, X, lambda x: x.repeat(2, 1)),
    "repeat_interleave": (ONE, X, lambda x: x.repeat_interleave(indices(x, 4, 5), 0)),
    "flip": (REAL, X, lambda x: x.flip(1)),
    "roll": (ONE, X, lambda x: x.roll(3, 1)),
    "tril": (REAL, X, torch.tril),
    "pad": (ONE, IMAGE, lambda x: [F.pad(x, (1, 2, 2, 1), m) for m in ("constant", "reflect")]),
    "index": (MIXED, X, lambda x: x[:, indices(x, 37)]),
    "index_put": (ONE, X, lambda x: x.index_put((indices(x, 3, 5),), x, accumulate=True)),
    "index_select": (REAL, X, lambda x: x.index_select(1, indices(x, 37))),
    "index_add": (REAL, X, lambda x: x.index_add(0, indices(x, 3, 5), x)),
    "gather": (MIXED, X, lambda x: x.gather(1, indices(x, 37).repeat(5, 1))),
    "scatter_add": (MIXED, X, lambda x: x.scatter_add(1, indices(x, 4).repeat(5, 1), x)),
    "masked_select": (ONE, X, lambda x: x[x > 0]),
    "one_hot": ([i64], [(9,)], lambda x: F.one_hot(x.abs(), 10)),
    "embedding": (REAL, X, lambda x: F.embedding(indices(x, 5), x)),
    "linspace": (ONE, X, lambda x: torch.linspace(0, 1, 37, device=x.device)),
    "full": (MIXED, X, lambda x: torch.full_like(x, 3)),
    # cuBLAS and cuBLASLt
    "mm": ([*FLOATS, c32, c64], [(9, 37), (37, 5)], torch.mm),
    "mm, transposed": (REAL, XY, lambda x, y: (x.T @ y, x @ y.T)),
    "bmm": ([*FLOATS, c32], [(3, 9, 17), (3, 17, 5)], torch.bmm),
    "baddbmm": (REAL, SQUARES, lambda x: torch.baddbmm(x, x, x.mT, beta=0.5, alpha=2)),
    "mv": ([*FLOATS, c32], [(9, 37), (37,)], torch.mv),
    "dot": ([*FLOATS, c32], [(37,), (37,)], lambda x, y: (x @ y, torch.vdot(x, y))),
    "linear": (FLOATS, [(9, 32), (16, 32), (16,)], F.linear),
    "linear and relu": (REAL, [(16,), (9, 32), (32, 16)], torch._addmm_activation),
    "int8 mm": (
        [i8],
        [(32, 16), (8, 16)],
        lambda x, y: torch._int_mm(x, y.T) if x.is_cuda else x.int() @ y.int().T,
    ),
    "einsum": (ONE, SQUARES, lambda x: torch.einsum("bij,bkj->ik", x, x)),
    "outer": (ONE, [(9,), (7,)], torch.outer),
    "cdist": (ONE, XY, torch.cdist),
    "solve_triangular": (
        [f32, c64],
        SQUARES,
        lambda x: torch.linalg.solve_triangular(invertible(x), x, upper=True),
    ),
    "inv, batched": ([f32, f64], SQUARES, lambda x: torch.linalg.inv(invertible(x))),
    # Layers
    "conv1d": (REAL, [(2, 4, 9), (3, 4, 3)], F.conv1d),
    "conv2d": (FLOATS, [*IMAGE, (3, 4, 3, 3), (3,)], lambda *x: F.conv2d(*x, padding=1)),
    "conv2d, depthwise": (REAL, [*IMAGE, (4, 1, 3, 3)], lambda *x: F.conv2d(*x, groups=4)),
    "conv2d, dilated": (ONE, [*IMAGE, (3, 4, 2, 2)], lambda *x: F.conv2d(*x, dilation=2)),
    "conv2d, cuDNN asked for": (ONE, [*IMAGE, (3, 4, 3, 3)], with_cudnn_turned_on),
    "conv3d": (ONE, [(1, 2, 4, 4, 4), (3, 2, 2, 2, 2)], F.conv3d),
    "conv_transpose2d": (REAL, [*IMAGE, (4, 3, 2, 2)], lambda *x: F.conv_transpose2d(*x, stride=2)),
    "batch_norm": (REAL, IMAGE, lambda x: batch_norm(x, False)),
    "batch_norm, training": (REAL, IMAGE, lambda x: batch_norm(x, True)),
    "layer_norm": (FLOATS, [(5, 32), (32,), (32,)], lambda x, *w: F.layer_norm(x, (32,), *w)),
    "group_norm": (REAL, IMAGE, lambda x: F.group_norm(x, 2)),
    "instance_norm": (ONE, IMAGE, F.instance_norm),
    "max_pool2d": (REAL, IMAGE, lambda x: F.max_pool2d(x, 2)),
    "avg_pool2d": (REAL, IMAGE, lambda x: F.avg_pool2d(x, 2)),
    "adaptive_avg_pool2d": (ONE, IMAGE, lambda x: F.adaptive_avg_pool2d(x, 4)),
    **{
        f"interpolate, {mode}": (REAL, IMAGE, lambda x, m=mode: F.interpolate(x, size=12, mode=m))
        for mode in ("nearest", "bilinear", "bicubic")
    },
    "grid_sample": (ONE, [*IMAGE, (2, 3, 3, 2)], lambda *x: F.grid_sample(*x, align_corners=True)),
    "pixel_shuffle": (ONE, IMAGE, lambda x: F.pixel_shuffle(x, 2)),
    "lstm": (ONE, [(3, 2, 6)], recurrent(torch.nn.LSTM)),
    "gru": (ONE, [(3, 2, 6)], recurrent(torch.nn.GRU)),
    "cross_entropy": (REAL, X, lambda x: F.cross_entropy(x, indices(x, 37, 5))),
    "mse_loss": (REAL, XY, F.mse_loss),
    "binary_cross_entropy": (ONE, XY, F.binary_cross_entropy_with_logits),
    # Gradients
    "conv2d backward": (REAL, [*IMAGE, (3, 4, 3, 3)], gradient(F.conv2d)),
    "batch_norm backward": (ONE, IMAGE, gradient(lambda x: batch_norm(x, True)[0].relu())),
    "group_norm backward": (ONE, IMAGE, gradient(lambda x: F.group_norm(x, 2).relu())),
    "max_pool2d backward": (ONE, IMAGE, gradient(lambda x: F.max_pool2d(x, 2))),
}

# PyTorch compiles these with NVRTC when they are first used.
COMPILED_AT_RUN_TIME = {
    "prod": ([f32, f16, i64], [(7, 5)], lambda x: x.prod(1)),
    "erfinv": ([f32, f64], X, lambda x: (x / 8).erfinv()),
    "lgamma": (ONE, X, lambda x: (x.abs() + 0.5).lgamma()),
    "complex exp": ([c32], X, torch.exp),
}
