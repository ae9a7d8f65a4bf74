use ptxfix_syntax::ir::Signature;

use crate::analysis::ir::Module;
use crate::convert::{self, Goal};
use crate::fix::{Finding, Fix};
use crate::rules::{Check, IrPass, Phase, Rewrite, Rule};
use crate::target::Reader;
use crate::target::dialects::{Form, NEWEST, OLDEST};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: convert::NEWER,
    title: "IR that is newer than its reader",
    repairs: true,
    rejection: "expected ')' at end of argument list",
    explanation: "Each release of LLVM reads attributes, flags and metadata that the one before does not. With `--llvm` or \
        `--nvvm`, ptxfix respells them for that reader. Without, it converts nothing, and a note says which releases read \
        the text.\n\n\
        What has an older spelling gets it: `captures(none)`, `memory(...)`, `splat`, debug records, launch bounds. A hint \
        without one is dropped. An atomic update that the reader lacks, or would narrow from the system's scope to \
        the GPU's, becomes a function around a compare-and-swap. Anything else that carries meaning stays, with an error.",
    example: ir_example!(
        "define ptx_kernel void @widen(ptr captures(none) %out, i32 %n) {
  %wide = zext nneg i32 %n to i64
  %second = getelementptr inbounds nuw i64, ptr %out, i64 1
  store i64 %wide, ptr %second
  ret void
}
"
    ),
    options: "--llvm 16",
    messages: &[&[
        "error: expected",
        "error: unterminated attribute group",
        "error: invalid field",
        "invalid behavior operand in module flag",
    ]],
    checks: &[
        (Phase::Structure, Check::Rewrite(declare_intrinsics)),
        (Phase::Checks, Check::Ir(name_readers)),
        (Phase::Checks, Check::Ir(ignored_properties)),
    ],
};

/// The conversion goes by declarations, and so do the releases before 18.
fn declare_intrinsics(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    let Some(goal) = Goal::new(pass.cx, module).filter(|_| convert::obstacle(pass.cx, module).is_none())
    else {
        return;
    };
    for symbol in module.symbols.iter().filter(|symbol| symbol.declaration.is_none()) {
        let (Some(name), Some(first)) =
            (symbol.text().filter(|name| name.starts_with(b"llvm.")), symbol.references.first())
        else {
            continue;
        };
        let Some(signature) = signature_of_call(module, first.statement) else { continue };
        if !Form::UNDECLARED_INTRINSIC.releases().has(goal.reader.release) || goal.replaces(name, &signature)
        {
            let finding = RULE
                .error(first.span, format!("{} needs a declaration of {}", goal.reader, quoted(name)))
                .about(name);
            if pass.out.add(finding.repair("now declared", Fix::default())) {
                pass.redirects.gain(&lossy(name), &signature, &[first.span]);
            }
        }
    }
}

fn signature_of_call(module: &Module<'_>, statement: u32) -> Option<Signature> {
    let call = module.instruction_at(statement).filter(|found| found.call.is_some())?;
    Some(Signature {
        result: call.of?,
        parameters: call.operands.into_iter().map(|argument| argument.of).collect(),
    })
}

/// Says what the text needs, wherever it is not converted.
fn name_readers(pass: &mut IrPass<'_, '_>) {
    let (module, readers) = (pass.module, pass.module.validity.readers);
    let (text, releases) = (module.text, readers.releases());
    let finding = match (pass.cx.reader(module), readers.first, readers.last) {
        (Some(reader), ..) => {
            let limit = if reader.release < releases.first {
                readers.first
            } else {
                readers.last.filter(|last| last.release < reader.release)
            };
            let Some((limit, why)) = limit.zip(convert::obstacle(pass.cx, module)) else { return };
            RULE.error(limit.at, format!("{reader} does not take {}", limit.described(text))).advise(why)
        }
        (None, first, Some(last)) if releases.first > releases.last => {
            let newer = first.map_or(String::new(), |first| {
                format!(", and {} came with {}", first.described(text), first.release)
            });
            let message = format!(
                "no llc reads this text: {} is gone after LLVM {}{newer}",
                last.described(text),
                last.release
            );
            choosing(RULE.error(last.at, message)).remedied_by("llvm", NEWEST)
        }
        (None, first, last) => {
            let Some(limit) = last.or(first) else { return };
            let range = match (releases.first, releases.last) {
                (first, last) if first == last => format!("{first} reads"),
                (first, last) => format!("{first} to {last} read"),
            };
            choosing(RULE.note(
                limit.at,
                format!("only LLVM {range} this text, since it has {}", limit.described(text)),
            ))
        }
    };
    pass.out.add(finding);
}

/// Without a chosen release, names a kernel's property that some of those that read the text would ignore.
fn ignored_properties(pass: &mut IrPass<'_, '_>) {
    let (module, releases) = (pass.module, pass.module.validity.readers.releases());
    if pass.cx.reader(module).is_some() {
        return;
    }
    let ignored_by = |release: u32| {
        Some((release, convert::first_misread(Reader { release, is_libnvvm: false }, module)?))
    };
    let Some((release, at)) = (releases.first.max(OLDEST)..=releases.last).map_while(ignored_by).last()
    else {
        return;
    };
    let name = quoted(lossy(at.of(module.text)).trim_matches(['!', '"']));
    pass.out.add(choosing(RULE.note(at, format!("llc {release} and older would silently ignore {name}"))));
}

fn choosing(finding: Finding) -> Finding {
    finding.advise("`--llvm` converts it for another release, and `--nvvm` for libNVVM")
}
