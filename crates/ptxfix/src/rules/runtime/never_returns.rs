use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Owner, Signature, Type};

use crate::analysis::SymbolId;
use crate::analysis::ir::{Call, Kind, Module, Role, Symbol};
use crate::fix::{Context, Finding, Fix, Piece};
use crate::rules::{Check, IrPass, Phase, Rewrite, Rule, messages};
use crate::target::{panics, supplied};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "never-returns",
    title: "A panic, a throw, or another way to give up",
    repairs: true,
    rejection: "Unresolved extern function '_ZSt20__throw_length_errorPKc'",
    explanation: "A bounds check in Rust or Zig, a C++ `throw` and a pure virtual call all end in the language's runtime, \
        which prints a message and unwinds the stack. A GPU can do neither.\n\n\
        With `--allow never-returns`, each such function becomes a trap, and so does any other extern that is marked \
        `noreturn`. The kernel stops, the host sees a launch failure, and the message is lost. No `catch` and no \
        destructor runs. What only the message needs becomes a trap too: Rust's formatting, and the members of C++'s \
        standard exceptions.\n\n\
        A host's module may define the panic handler itself, as Zig's does. Its body becomes the trap, and `--kernel` \
        then drops the code that it alone reached.",
    example: ir_example!(
        "define ptx_kernel void @reserve(i64 %size) {
  %is_too_long = icmp slt i64 %size, 0
  br i1 %is_too_long, label %fail, label %done
fail:
  call void @_ZSt20__throw_length_errorPKc(ptr null)
  unreachable
done:
  ret void
}

declare void @_ZSt20__throw_length_errorPKc(ptr) noreturn
"
    ),
    options: "--allow never-returns",
    messages: &[messages::UNRESOLVED],
    checks: &[
        (Phase::Structure, Check::Rewrite(handlers)),
        (Phase::Lowering, Check::Rewrite(define)),
        (Phase::Calls, Check::Ir(explain)),
    ],
};

const HOW: &str = "a trap: the kernel stops, and the message is lost";

fn finding(at: Span, symbol: &Symbol<'_>, what: &str) -> Finding {
    let message =
        format!("{} is {what}, which cannot run on a GPU", quoted(panics::readable(&symbol.shown())));
    RULE.error(at, message).about(symbol.shown()).guessing(HOW)
}

fn trap(newline: &str) -> String {
    ["", "  call void @llvm.trap()", "  unreachable", "}"].join(newline)
}

fn declare_trap(pass: &mut Rewrite<'_, '_>, at: Span) {
    pass.redirects.gain("llvm.trap", &Signature { result: Type::Void, parameters: Vec::new() }, &[at]);
}

/// The panic handlers that a host's module defines. They need an operating system.
fn handlers(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    if module.foreign_triple().is_none() || !pass.is_whole() {
        return;
    }
    let (mut findings, mut fix) = (Vec::new(), Fix::default());
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        if module.attribute(function, "noreturn").is_some()
            && let Some(what) = panics::ending(&panics::readable(&symbol.shown()))
            && function.body.of(module.text) != trap(pass.cx.newline).as_bytes()
        {
            findings.push(finding(symbol.span(), symbol, what));
            fix.replace(function.body, trap(pass.cx.newline));
        }
    }
    if pass.out.add_together(findings, fix) {
        declare_trap(pass, Span::default());
    }
}

/// Each extern that is to become a trap, with its finding.
fn externs(cx: &Context<'_>, module: &Module<'_>) -> Vec<(SymbolId, Finding)> {
    let mut found = Vec::new();
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(name) = symbol.printed().filter(|name| !name.starts_with(b"llvm.")) else { continue };
        let is_wanted = symbol.kind() == Kind::Function && cx.may_supply(module, id);
        let Some(first) = symbol.uses().next().filter(|_| is_wanted) else { continue };
        if supplied::find(supplied::EXACT, name).is_some() || name == b"__assertfail" {
            continue;
        }
        let readable = panics::readable(name);
        let what = match panics::ending(&readable) {
            Some(what) => what,
            None if is_marked(module, symbol) => "an extern that never returns",
            None if panics::is_of_exception(&readable) => "part of a C++ exception",
            None if panics::is_formatting(&readable) && only_formatters_call(module, symbol) => {
                "part of a Rust panic's message"
            }
            None => continue,
        };
        found.push((id, finding(first.span, symbol, what).covering(symbol.uses().map(|found| found.span))));
    }
    found
}

fn is_marked(module: &Module<'_>, symbol: &Symbol<'_>) -> bool {
    let Some(header) = Call::header(module, symbol) else { return false };
    let mut own = module.expanded(&header.attributes);
    own.any(|found| found.owner == Owner::Whole && found.name.of(module.text) == b"noreturn")
}

/// Code that formats for its own sake starts with a call from an ordinary function. A panic only passes pointers.
fn only_formatters_call(module: &Module<'_>, symbol: &Symbol<'_>) -> bool {
    let callers = symbol.uses().filter(|found| found.role == Role::Callee).filter_map(|found| found.function);
    let mut names = callers.map(|index| module.symbols[module.functions[index as usize].symbol].shown());
    names.all(|name| panics::readable(&name).ends_with("::fmt"))
}

/// Gives each declaration a body, so that no call has to change.
fn define(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    if !pass.cx.allows(RULE.id) || !pass.is_whole() {
        return;
    }
    for (id, finding) in externs(pass.cx, module) {
        let (symbol, Some(header)) = (&module.symbols[id], Call::header(module, &module.symbols[id])) else {
            continue;
        };
        let convention = header.convention.map_or(String::new(), |span| lossy(span.of(module.text)));
        let parameters = Vec::from_iter(header.passed.iter().map(ToString::to_string)).join(", ");
        let definition = [
            Piece::literal(format!("define internal {convention}{} ", header.signature.result)),
            Piece::Source(symbol.span()),
            Piece::literal(format!("({parameters}) {{{}", trap(pass.cx.newline))),
        ];
        if pass.out.add_together(vec![finding], Fix::rewriting(header.span, definition)) {
            declare_trap(pass, symbol.span());
        }
    }
}

fn explain(pass: &mut IrPass<'_, '_>) {
    if pass.cx.allows(RULE.id) {
        return;
    }
    for (id, finding) in externs(pass.cx, pass.module) {
        pass.out.add_together(vec![finding], Fix::default());
        pass.explained.insert(id);
    }
}
