"""usage: make_model.py HEAD_SIZE MODEL TEXT

Writes a tiny Llama with seeded random weights as f16 GGUF, and some text in its vocabulary.
"""

import random
import string
import struct
import sys
from pathlib import Path

# K-quants take rows of 256 weights.
WIDTH, HEADS, KEY_HEADS, HIDDEN, LAYERS, VOCABULARY = 256, 4, 2, 256, 2, 128
HEAD_SIZE = int(sys.argv[1])
ALIGNMENT = 32
rng = random.Random(1)


def encode(value):
    """GGUF's number for the type, and the bytes."""
    if isinstance(value, list):
        items = list(map(encode, value))
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(item for _, item in items)
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    return (
        (6, struct.pack("<f", value)) if isinstance(value, float) else (4, struct.pack("<I", value))
    )


def metadata():
    letters = string.ascii_lowercase
    pairs = [first + second for first in "aeio" for second in letters]
    tokens = ["<unk>", "<s>", "</s>", "▁", "\n", *letters, *pairs][:VOCABULARY]
    return {
        "general.architecture": "llama",
        "general.file_type": 1,
        "llama.context_length": 256,
        "llama.embedding_length": WIDTH,
        "llama.block_count": LAYERS,
        "llama.feed_forward_length": HIDDEN,
        "llama.attention.head_count": HEADS,
        "llama.attention.head_count_kv": KEY_HEADS,
        "llama.attention.key_length": HEAD_SIZE,
        "llama.attention.value_length": HEAD_SIZE,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.scores": [float(len(token)) for token in tokens],
    }


def tensors():
    """Names, shapes and spreads. At these, every layer has a large effect on the output."""
    queries, keys, unit = HEADS * HEAD_SIZE, KEY_HEADS * HEAD_SIZE, WIDTH**-0.5
    yield "token_embd", (WIDTH, VOCABULARY), 1
    yield "output_norm", (WIDTH,), 0.1
    yield "output", (WIDTH, VOCABULARY), 2 * unit
    for layer in range(LAYERS):
        for name in "attn_norm", "ffn_norm":
            yield f"blk.{layer}.{name}", (WIDTH,), 0.1
        for name, height in ("attn_q", queries), ("attn_k", keys), ("attn_v", keys):
            yield f"blk.{layer}.{name}", (WIDTH, height), 1.3 * unit
        yield f"blk.{layer}.attn_output", (queries, WIDTH), 1.3 * queries**-0.5
        for name in "ffn_gate", "ffn_up":
            yield f"blk.{layer}.{name}", (WIDTH, HIDDEN), 1.3 * unit
        yield f"blk.{layer}.ffn_down", (HIDDEN, WIDTH), unit


def model():
    entries, layout, data = metadata(), list(tensors()), b""
    header = b"GGUF" + struct.pack("<IQQ", 3, len(layout), len(entries))
    for key, value in entries.items():
        kind, encoded = encode(value)
        header += encode(key)[1] + struct.pack("<I", kind) + encoded
    for name, shape, spread in layout:
        is_matrix = len(shape) == 2
        header += encode(f"{name}.weight")[1]
        header += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_matrix, len(data))
        count, mean, kind = (shape[0] * shape[1], 0, "e") if is_matrix else (shape[0], 1, "f")
        data += struct.pack(f"<{count}{kind}", *(rng.gauss(mean, spread) for _ in range(count)))
    return header + bytes(-len(header) % ALIGNMENT) + data


Path(sys.argv[2]).write_bytes(model())
rng.seed(2)
words = ("".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 7))) for _ in range(100))
Path(sys.argv[3]).write_text(" ".join(words))
