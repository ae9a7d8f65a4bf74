use super::{Rule, RuleId};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir::lex::Lexer;
use crate::ir::{Module, call, types};
use crate::math::{Scalar, Type};
use crate::toolchain::Llc;

pub(crate) const RULE: RuleId = "wide-arithmetic";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "i128 or fp128 arithmetic that needs a library",
    repairs: false,
    rejection: "unsupported library call operation",
    explanation: "On a CPU, these operations become calls to compiler-rt, whose names are nowhere in the text. llc makes \
        no such call for a GPU, and says little about why it stops.\n\n\
        Division and remainder of `i128` work from llc 19 on. Conversions between `i128` and floats, atomics on \
        `i128`, and all arithmetic on `fp128` and `x86_fp80` fail everywhere. Use 64-bit types, or call a routine that \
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
};

const OPCODES: [&str; 17] = [
    "udiv",
    "sdiv",
    "urem",
    "srem",
    "uitofp",
    "sitofp",
    "fptoui",
    "fptosi",
    "fpext",
    "fptrunc",
    "fadd",
    "fsub",
    "fmul",
    "fdiv",
    "fcmp",
    "cmpxchg",
    "atomicrmw",
];

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let llc = module.readers(cx.llc);
    for (found, lexer) in module.instructions(&OPCODES).filter(|_| cx.runs(RULE)) {
        let opcode = found.opcode.of(module.text);
        let Some(wide) = failing_type(opcode, lexer, llc) else { continue };
        let (who, help) = match wide {
            Scalar::Wide(_) => ("llc", "use `double`, or call a software routine that you link yourself"),
            _ if is_division(opcode) => ("llc before 19", "use llc 19 or later, or divide in 64-bit steps"),
            _ if matches!(opcode, b"cmpxchg" | b"atomicrmw") => {
                ("llc", "use a 64-bit atomic, or inline asm for `atom.b128` from sm_90 on")
            }
            _ => ("llc", "convert the two 64-bit halves yourself"),
        };
        out.error(
            RULE,
            found.opcode,
            format!("`{}` on `{wide}` needs a library call, which {who} cannot make on a GPU", lossy(opcode)),
        )
        .advise(help);
    }
    let overflows = module.uses_of("llvm.smul.with.overflow.i128").filter(|_| llc.may_predate(19));
    let saturates =
        module.uses_of("llvm.fpto").filter(|(name, _)| memchr::memmem::find(name, b".sat.i128").is_some());
    for (name, at) in overflows.chain(saturates).filter(|_| cx.runs(RULE)) {
        out.error(RULE, at, format!("{} needs a library call, which llc cannot make on a GPU", quoted(name)))
            .advise("work on the two 64-bit halves yourself");
    }
}

fn is_division(opcode: &[u8]) -> bool {
    matches!(opcode, b"udiv" | b"sdiv" | b"urem" | b"srem")
}

fn failing_type(opcode: &[u8], mut lexer: Lexer<'_>, llc: Llc) -> Option<Scalar> {
    let wide = |of: Option<Type>| match of? {
        Type::Value(scalar, _) if scalar.bits() > 64 => Some(scalar),
        _ => None,
    };
    let first = wide(types::after_flags(&mut lexer));
    if call::value(&mut lexer).is_none() {
        lexer.next();
    }
    if !is_division(opcode) {
        // The type converted to, or that of an atomic's value.
        return first
            .or_else(|| (lexer.eat("to") || lexer.eat(",")).then(|| wide(types::parse(&mut lexer)))?);
    }
    let scalar = first?;
    let divisor = lexer
        .eat(",")
        .then(|| str::from_utf8(lexer.upcoming()).ok()?.parse::<i128>().ok())
        .flatten()
        .map(i128::unsigned_abs);
    let is_shift = divisor.is_some_and(u128::is_power_of_two);
    // llc 16 splits an unsigned division by a constant whose odd part divides 2^64 - 1.
    let is_split = opcode[0] == b'u'
        && divisor.is_some_and(|by| by > 0 && by >> 64 == 0 && (1 << 64) % (by >> by.trailing_zeros()) == 1);
    let works_from = if scalar.bits() > 128 || is_split { 16 } else { 19 };
    (!is_shift && llc.may_predate(works_from)).then_some(scalar)
}
