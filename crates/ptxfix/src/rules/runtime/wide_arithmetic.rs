use ptxfix_syntax::ir::{Instruction, Scalar, Type};

use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::target::{Llc, architecture};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "wide-arithmetic",
    title: "i128 or fp128 arithmetic that needs a library",
    repairs: false,
    rejection: "unsupported library call operation",
    explanation: "On a CPU, these operations become calls to compiler-rt, whose names are nowhere in the text. llc makes \
        no such call for a GPU, and says little about why it stops.\n\n\
        Division and remainder of `i128` work from llc 19 on. Atomics on it need llc 22 and sm_90. Conversions \
        between `i128` and floats, and all arithmetic on `fp128` and `x86_fp80`, fail everywhere. Use 64-bit types, or call a routine that \
        you link yourself.",
    example: ir_example!(
        "define ptx_kernel void @approximate(ptr %out, i128 %count) {
  %near = uitofp i128 %count to double
  store double %near, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[
        messages::NO_LIBRARY,
        &[
            "Undefined external symbol \"__{}ti3\"",
            "Undefined external symbol \"__{}ti4\"",
            "Undefined external symbol \"__{}tf3\"",
            "Undefined external symbol \"__{}tf2\"",
            "Undefined external symbol \"__float",
            "Undefined external symbol \"__fix",
            "Undefined external symbol \"__sync_{}_16\"",
            "Unresolved extern function '__atomic_{}_16'",
            "unsupported atomic",
            "unsupported cmpxchg",
        ],
    ],
    checks: &[(Phase::Checks, Check::Ir(instructions)), (Phase::Checks, Check::Ir(intrinsics))],
};

/// The PTX that llc 22 needs for a 128-bit atomic.
const ATOMIC_PTX: u32 = 84;

fn instructions(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    let has_wide_atomics =
        !llc.may_predate(22) && module.architecture().is_some_and(|arch| architecture(arch.as_bytes()) >= 90);
    for (site, instruction) in module.instructions(|_, site| site.is_wide) {
        let opcode = site.opcode.of(module.text);
        let types = instruction.operands.iter().map(|operand| &operand.of).chain(&instruction.of);
        let Some(wide) = types.filter_map(wide_scalar).next() else { continue };
        let is_atomic = matches!(opcode, b"cmpxchg" | b"atomicrmw")
            || instruction.modifiers.iter().any(|word| word.of(module.text) == b"atomic");
        let (who, help) = match opcode {
            _ if is_atomic && has_wide_atomics && wide == Scalar::Int(128) => {
                (pass.needed_ptx, pass.out.needs_commands) = (pass.needed_ptx.max(Some(ATOMIC_PTX)), true);
                continue;
            }
            _ if is_atomic => {
                ("llc", "use a 64-bit atomic, or llc 22 with a `\"target-cpu\"` of `sm_90` or later")
            }
            b"udiv" | b"sdiv" | b"urem" | b"srem" if division_fails(module.text, &instruction, wide, llc) => {
                ("llc before 19", "use llc 19 or later, or divide in 64-bit steps")
            }
            b"uitofp" | b"sitofp" | b"fptoui" | b"fptosi" if !wide.is_float() => {
                ("llc", "convert the two 64-bit halves yourself")
            }
            b"uitofp" | b"sitofp" | b"fptoui" | b"fptosi" | b"fpext" | b"fptrunc" | b"fadd" | b"fsub"
            | b"fmul" | b"fdiv" | b"fcmp" => {
                ("llc", "use `double`, or call a software routine that you link yourself")
            }
            _ => continue,
        };
        let message =
            format!("`{}` on `{wide}` needs a library call, which {who} cannot make on a GPU", lossy(opcode));
        let finding = RULE.error(site.opcode, message).about(opcode).advise(help);
        let is_division = matches!(opcode, b"udiv" | b"sdiv" | b"urem" | b"srem");
        pass.out.add(if is_division { finding.remedied_by("llvm", 22) } else { finding });
    }
}

fn wide_scalar(of: &Type) -> Option<Scalar> {
    match of {
        Type::Value(scalar, _) if scalar.bits() > 64 => Some(*scalar),
        _ => None,
    }
}

fn division_fails(text: &[u8], division: &Instruction, scalar: Scalar, llc: Llc) -> bool {
    let divisor = str::from_utf8(division.operands[1].value.span.of(text))
        .ok()
        .and_then(|digits| digits.parse().ok())
        .map(i128::unsigned_abs);
    let is_shift = divisor.is_some_and(u128::is_power_of_two);
    // llc 16 splits an unsigned division by a constant whose odd part divides 2^64 - 1.
    let is_split = division.opcode.of(text).starts_with(b"u")
        && divisor.is_some_and(|by| by > 0 && by >> 64 == 0 && (1 << 64) % (by >> by.trailing_zeros()) == 1);
    let works_from = if scalar.bits() > 128 || is_split { 16 } else { 19 };
    !is_shift && llc.may_predate(works_from)
}

fn intrinsics(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    let overflows = module.uses_of("llvm.smul.with.overflow.i128").filter(|_| llc.may_predate(19));
    let saturates =
        module.uses_of("llvm.fpto").filter(|(name, _)| memchr::memmem::find(name, b".sat.i128").is_some());
    for (name, at) in overflows.chain(saturates) {
        let message = format!("{} needs a library call, which llc cannot make on a GPU", quoted(name));
        pass.out.add(RULE.error(at, message).about(name).advise("work on the two 64-bit halves yourself"));
    }
}
