use ptxfix_syntax::ir::lex;

use crate::analysis::ir::{Call, Function, Kind, Module, Role, Symbol};
use crate::rules::prelude::*;
use crate::toolchain::{panics, supplied};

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
    checks: &[(Phase::Structure, Check::Rewrite(handlers)), (Phase::Lowering, Check::Rewrite(externs))],
};

const HOW: &str = "a trap: the kernel stops, and the message is lost";

fn finding(at: Span, symbol: &Symbol, what: &str) -> Finding {
    let message =
        format!("{} is {what}, which cannot run on a GPU", quoted(panics::readable(&symbol.shown())));
    RULE.error(at, message)
        .about(symbol.shown())
        .lasting_fix("keep panics, exceptions and aborts out of device code")
}

/// The function that takes what a header does, and traps.
fn trap(header: &Call) -> Code {
    let (mut builder, _) = Builder::passing(Default::default(), &header.passed);
    builder.call("llvm.trap", &Type::Void, &[]);
    builder.statement("unreachable".to_owned());
    builder.close(header.signature.result.clone())
}

fn only_traps(module: &Module, function: &Function) -> bool {
    let mut instructions = module.body_at(function.body).instructions();
    instructions
        .next()
        .is_some_and(|first| module.callee(&first).is_some_and(|callee| callee.starts_with("llvm.trap")))
        && instructions.map(|rest| rest.opcode).eq([Opcode::Unreachable])
}

/// The panic handlers that a host's module defines. They need an operating system.
fn handlers(pass: &mut Rewrite) {
    let module = pass.module;
    if module.foreign_triple().is_none() || !pass.is_whole() {
        return;
    }
    let (mut findings, mut fix) = (Vec::new(), Fix::default());
    for (function, _) in module.functions_with("noreturn") {
        let symbol = &module.symbols[function.symbol];
        if let Some(what) = panics::ending(&panics::readable(&symbol.shown()))
            && let Some(code) =
                Call::new(function.statement).filter(|_| !only_traps(module, function)).as_ref().map(trap)
        {
            findings.push(finding(symbol.span(), symbol, what).guessing(HOW));
            // The header stays, and the lines below it change.
            let body = code.definition("", "", "")[1..].join(pass.cx.newline);
            fix.replace(function.body, pass.cx.newline.to_owned() + &body);
            fix = fix.take_route(Route::declaring(code.needs), None, &[symbol.span()]);
        }
    }
    pass.out.add_together(findings, fix);
}

/// Gives each extern that never returns a body, so that no call has to change.
fn externs(pass: &mut Rewrite) {
    let (cx, module) = (pass.cx, pass.module);
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(name) = symbol.printed().filter(|name| !name.starts_with(b"llvm.")) else { continue };
        let is_wanted = symbol.kind() == Kind::Function && cx.may_supply(module, id);
        let Some(first) = symbol.uses().next().filter(|_| is_wanted) else { continue };
        if supplied::find(supplied::EXACT, name).is_some() || name == b"__assertfail" {
            continue;
        }
        let Some(header) = Call::header(symbol) else { continue };
        let readable = panics::readable(name);
        let what = match panics::ending(&readable) {
            Some(what) => what,
            None if module.attribute(header.statement, "noreturn").is_some() => {
                "an extern that never returns"
            }
            None if panics::is_of_exception(&readable) => "part of a C++ exception",
            None if panics::is_formatting(&readable) && only_formatters_call(module, symbol) => {
                "part of a Rust panic's message"
            }
            None => continue,
        };
        let places = symbol.uses().map(|mention| mention.span);
        let finding = finding(first.span, symbol, what).covering(places).explaining(symbol.shown());
        let (code, prefix) = (trap(&header), format!("internal {}", header.convention_prefix()));
        let definition =
            code.definition(&prefix, &lex::spelled(module.spelling(symbol.span())), "").join(cx.newline);
        let fix = Fix::replacing(header.statement.span, definition);
        let fix = fix.take_route(Route::declaring(code.needs), None, &[symbol.span()]);
        pass.out.add(match pass.is_whole() {
            true => finding.guess(HOW, fix),
            false => {
                finding.advise("once the other errors are corrected, `--allow never-returns` makes it a trap")
            }
        });
    }
}

/// Code that formats for its own sake starts with a call from an ordinary function. A panic only passes pointers.
fn only_formatters_call(module: &Module, symbol: &Symbol) -> bool {
    let callers = symbol.uses().filter(|found| found.role == Role::Callee).filter_map(|found| found.function);
    let mut names = callers.map(|index| module.symbols[module.functions[index as usize].symbol].shown());
    names.all(|name| panics::readable(&name).ends_with("::fmt"))
}
