"""Writes Triton's PTX for some matrix kernels into the current folder. It needs no GPU."""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def product(a, b, c, depth, SIZE: tl.constexpr):
    rows, steps = tl.arange(0, SIZE), tl.arange(0, 64)
    total = tl.zeros((SIZE, SIZE), c.dtype.element_ty)
    for start in range(0, depth, 64):
        left = tl.load(a + rows[:, None] * depth + (start + steps)[None, :])
        right = tl.load(b + (start + steps)[:, None] * SIZE + rows[None, :])
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows[:, None] * SIZE + rows[None, :], total)


@triton.jit
def attention(a, b, c, depth, SIZE: tl.constexpr):
    """Goes through tensor descriptors, which become TMA copies from sm_90 on."""
    queries = tl.make_tensor_descriptor(a, [depth, SIZE], [SIZE, 1], [SIZE, SIZE])
    keys = tl.make_tensor_descriptor(b, [depth, SIZE], [SIZE, 1], [SIZE, SIZE])
    out = tl.make_tensor_descriptor(c, [depth, SIZE], [SIZE, 1], [SIZE, SIZE])
    query, total = queries.load([0, 0]), tl.zeros((SIZE, SIZE), tl.float32)
    for start in range(0, depth, SIZE):
        key = keys.load([start, 0])
        scores = tl.dot(query, key.T)
        weights = tl.exp(scores - tl.max(scores, 1)[:, None])
        total = tl.dot((weights / tl.sum(weights, 1)[:, None]).to(key.dtype), key, total)
    out.store([0, 0], total)
    tl.atomic_add(c, tl.sum(total))


TYPES = [("fp16", "fp32"), ("bf16", "fp32"), ("fp32", "fp32"), ("i8", "i32"), ("fp8e5", "fp32")]
for gpu in (80, 90, 100):
    for kernel, (given, result) in [(product, pair) for pair in TYPES] + [(attention, TYPES[0])]:
        signature = {"a": f"*{given}", "b": f"*{given}", "c": f"*{result}", "depth": "i32", "SIZE": "constexpr"}
        # Aligned arguments let it copy asynchronously.
        aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
        source = ASTSource(kernel, signature, {"SIZE": 64}, aligned)
        compiled = triton.compile(source, target=GPUTarget("cuda", gpu, 32))
        name = f"{kernel.__name__}-{given}-{gpu}"
        Path(f"{name}.ptx").write_text(compiled.asm["ptx"])
        Path(f"{name}.ll").write_text(compiled.asm["llir"])
