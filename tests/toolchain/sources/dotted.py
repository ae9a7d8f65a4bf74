"""Compiles a Triton kernel whose inline asm has an illegal name, for the GPU in $GPU. It needs no GPU."""

import os
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def copy(values):
    given = tl.load(values + tl.arange(0, 128))
    asm: tl.constexpr = "{ .reg .b32 held.1; mov.b32 held.1, $1; mov.b32 $0, held.1; }"
    tl.store(values + tl.arange(0, 128), tl.inline_asm_elementwise(asm, "=r,r", [given], tl.int32, True, 1))


compiled = triton.compile(ASTSource(copy, {"values": "*i32"}), target=GPUTarget("cuda", int(os.environ["GPU"]), 32))
Path("out.cubin").write_bytes(compiled.asm["cubin"])
