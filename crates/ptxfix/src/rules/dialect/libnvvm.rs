use crate::convert;
use crate::rules::{Check, IrPass, Phase, Rule};

pub(crate) const RULE: Rule = Rule {
    id: convert::LIBNVVM,
    title: "What libNVVM asks of a module",
    repairs: true,
    rejection: "incompatible IR detected",
    explanation: "libNVVM is NVIDIA's own compiler of IR, which Numba and rust-cuda use. With `--nvvm`, the module gets its \
        triple, its data layout, `!nvvmir.version`, and an entry in `!nvvm.annotations` for each kernel. Sections, \
        personalities and the attributes of a CPU are dropped, and an `invoke` becomes a call.\n\n\
        It has no atomic load or store, and only some updates. Those become volatile accesses, inline asm, or loops \
        around a `cmpxchg`. A float type wider than `double` has no repair, and neither has `bfloat` before sm_100.\n\n\
        It takes the mode of floats from its options, and not from the IR. A warning says where it needs `-fma=0` or \
        `-ftz=1`, and `build` gives it those.",
    example: ir_example!(
        "define ptx_kernel void @count(i32* %total) {
  %old = atomicrmw add i32* %total, i32 1 monotonic
  ret void
}
"
    ),
    options: "--nvvm",
    messages: &[&[
        "DataLayoutError",
        "Unsupported target triple",
        "incompatible IR detected",
        "Atomic loads/stores are not supported",
        "atomicrmw does not support operation",
        "Atomic operations on non-i32/i64/i128 types are not supported",
        "function attribute is not supported",
        "linkage is not supported",
        "Explicit section marker",
        "Personality function is not allowed",
    ]],
    checks: &[(Phase::Checks, Check::Ir(float_modes))],
};

fn float_modes(pass: &mut IrPass<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    if !pass.cx.options.nvvm {
        return;
    }
    let has = |opcodes: &[&str]| module.sites_of(opcodes).next().is_some();
    let mut arithmetic = module.instructions(module.sites_of(&["fmul", "fadd", "fsub"]));
    let strict = arithmetic.find(|(_, found)| {
        !found.modifiers.iter().any(|flag| matches!(flag.of(text), b"contract" | b"fast"))
    });
    let unfused = strict.filter(|_| has(&["fmul"]) && has(&["fadd", "fsub"])).map(|(site, _)| {
        (
            site.opcode,
            "-fma=0",
            "libNVVM fuses a product and a sum even without `contract`, which changes their rounding",
        )
    });
    let flushes = |value: &[u8]| value.starts_with(b"preserve-sign") || value == b"true";
    let flushing = module.functions.iter().find(|function| {
        ["\"denormal-fp-math-f32\"", "\"nvptx-f32ftz\""]
            .iter()
            .any(|name| module.attribute(function, name).is_some_and(flushes))
    });
    let flushed = flushing.map(|function| {
        (
            module.symbols[function.symbol].span(),
            "-ftz=1",
            "libNVVM keeps the subnormal floats that this function asks to flush",
        )
    });
    for (at, option, message) in unfused.into_iter().chain(flushed) {
        pass.libnvvm_options.push(option);
        pass.out.add(
            RULE.warning(at, message)
                .advise(format!("give it the option `{option}`, as `ptxfix build` does")),
        );
    }
}
