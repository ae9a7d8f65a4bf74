use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::math::{Operation, Scalar, Signature};
use crate::report::Severity;
use crate::span::Span;

pub(crate) const RULE: RuleId = "unsupported-math";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A math name that libdevice cannot serve",
    repairs: false,
    rejection: "Unresolved extern function 'log'",
    explanation: "A substitution needs the name and the signature to match. A `log` that takes a string is somebody's \
        logging function, and llc 22 would link it with `__nv_log` without a word. libdevice also has nothing wider \
        than `double`, and narrowing `fp128` would change results.\n\n\
        Such a call is reported and left. Define the function, correct its declaration, or compute in `double`.",
    example: ir_example!(
        "define ptx_kernel void @report(ptr %message) {
  call void @log(ptr %message)
  ret void
}

declare void @log(ptr)
"
    ),
    options: "",
};

const DEFINE: &str = "if it is your own function, define it or link it; if not, correct the declaration";

pub(crate) fn mismatch(
    cx: &Context<'_>,
    out: &mut Findings,
    severity: Severity,
    at: Span,
    name: &[u8],
    operation: &Operation,
    call: &Signature,
) {
    if !cx.runs(RULE) {
        return;
    }
    let (name, given) = (quoted(name), quoted(call.to_string()));
    let (message, help) = match (call.precision(), operation.expected()) {
        (Some(Scalar::Wide(wide)), _) => (
            format!("{name} works on `{wide}`, and libdevice has nothing wider than `double`"),
            "compute in `double`, or link a software implementation",
        ),
        (_, Some(expected)) => {
            (format!("{name} is called as {given}, but libdevice's function is `{expected}`"), DEFINE)
        }
        (_, None) => (
            format!("libdevice has no form of {name} for {given}"),
            "convert the values to types that it takes, or define the function",
        ),
    };
    out.report(RULE, severity, at, message).advise(help);
}

pub(crate) fn mismatch_in_ptx(
    cx: &Context<'_>,
    out: &mut Findings,
    severity: Severity,
    at: Span,
    name: &[u8],
    operation: &Operation,
) {
    if !cx.runs(RULE) {
        return;
    }
    let (message, help) = match operation.expected() {
        Some(expected) => (
            format!(
                "the prototype of {} does not match libdevice's function, which is `{expected}`",
                quoted(name)
            ),
            DEFINE,
        ),
        None => (
            format!("no libdevice function has the prototype of {}", quoted(name)),
            "repair the IR that this came from, where a wrapper can adapt the call",
        ),
    };
    out.report(RULE, severity, at, message).advise(help);
}

pub(crate) fn blocked(
    cx: &Context<'_>,
    out: &mut Findings,
    severity: Severity,
    at: Span,
    name: &[u8],
    obstacle: &str,
) {
    if cx.runs(RULE) {
        out.report(RULE, severity, at, format!("{} needs libdevice, but {obstacle}", quoted(name)))
            .advise("repair the module before libdevice is linked into it");
    }
}
