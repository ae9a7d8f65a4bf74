use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Type, ValueKind};

use crate::analysis::ir::{Kind, Module, widest_laid_out};
use crate::fix::Fix;
use crate::rules::{Check, IrPass, Phase, Rewrite, Rule};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "older-backend",
    title: "IR that its reader parses, and cannot compile alike",
    repairs: true,
    rejection: "Unsupported expression in static initializer",
    explanation: "These are checked where `--llvm` or `--nvvm` names the reader.\n\n\
        llc 14 and 15 cannot initialize a pointer with an offset into a variable of another address space. They can an \
        array of one such pointer, so it becomes that.\n\n\
        The others have no repair. Before 17, llc cannot compute with `bfloat`. Before 21, there is no `addrspace(7)`. \
        llc 14 and libNVVM have no `alloca` in `addrspace(5)`. Only 22 aligns an `i256` to 32 bytes, so a field of that type would move.",
    example: ir_example!(
        "@table = addrspace(1) global [4 x i32] zeroinitializer
@third = addrspace(1) global ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 2)
"
    ),
    options: "--llvm 15",
    messages: &[&["Unsupported expression in static initializer"]],
    checks: &[(Phase::Lowering, Check::Rewrite(offsets)), (Phase::Checks, Check::Ir(lacks))],
};

fn offsets(pass: &mut Rewrite<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    let Some(reader) = pass.cx.reader(module).filter(|reader| !reader.is_libnvvm && reader.release < 16)
    else {
        return;
    };
    let is_cast = |value: Span| memchr::memmem::find(value.of(text), b"addrspacecast").is_some();
    let variables = module
        .declarations()
        .filter(|(_, found)| found.kind == Kind::Variable && found.value.is_some_and(is_cast));
    for global in variables.filter_map(|(_, declaration)| module.global(declaration)) {
        let (Type::Pointer { pointee, .. }, Some(value)) = (&global.of, &global.value) else { continue };
        if !matches!(&value.kind, ValueKind::Expression { opcode, .. } if opcode.of(text) == b"getelementptr")
        {
            continue;
        }
        let name = quoted(global.name.of(text));
        let finding = RULE.error(
            value.span,
            format!("{reader} cannot initialize {name} with an offset from a cast address"),
        );
        let mut fix = Fix::replacing(global.type_span, format!("[1 x {0}] [{0}", global.of));
        fix.insert(value.span.end(), "]");
        // With typed pointers, each use would need a cast.
        pass.out.add(match pointee {
            None => finding.repair("now an array of one pointer", fix),
            Some(_) => finding.advise("make it an array of one pointer"),
        });
    }
}

fn lacks(pass: &mut IrPass<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    let Some(reader) = pass.cx.reader(module) else { return };
    let spells = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    // llc 17 and 18 widen a `bfloat` with a `cvt` of PTX 7.1, whichever version they write.
    if matches!(reader.release, 17 | 18)
        && spells("bfloat")
        && let Some(at) = first_on_bfloat(module, |opcode| computes(opcode) || opcode == b"call")
    {
        let finding = pass.needing_ptx(RULE.id, at, "computing with `bfloat`", 71);
        pass.out.add_all(finding);
    }
    let mut report = |at: Option<Span>, problem: &str, help: &str| {
        pass.out.add_all(at.map(|at| RULE.error(at, format!("{reader} {problem}")).advise(help)));
    };
    if !reader.is_libnvvm && reader.release < 17 && spells("bfloat") {
        report(
            first_on_bfloat(module, computes),
            "cannot compute with `bfloat`",
            "use llc 17 or later, or compute in `float`",
        );
    }
    if reader.release < 21 && spells("addrspace(7)") {
        let found = module
            .instructions(&module.sites)
            .find(|(_, found)| found.types().any(|of| matches!(of, Type::Pointer { space: 7, .. })));
        report(
            found.map(|(site, _)| site.opcode),
            "has no `addrspace(7)`, which is a cluster's shared memory",
            "use llc 21 or later",
        );
    }
    if (reader.is_libnvvm || reader.release < 15) && spells("addrspace(5)") {
        let found =
            module.instructions(module.sites_of(&["alloca"])).find(|(_, found)| found.address_space != 0);
        report(
            found.map(|(site, _)| site.opcode),
            "has no `alloca` in a specific address space",
            "allocate in the generic one, and add an `addrspacecast`",
        );
    }
    let layout =
        module.data_layout.filter(|layout| memchr::memmem::find(layout.of(text), b"i256:256").is_some());
    if reader.release < 22 && module.has_huge_integers && layout.is_some() && widest_laid_out(text) > 128 {
        report(
            layout,
            "aligns an integer of more than 128 bits to 16 bytes, so offsets would move",
            "use llc 22, or arrays of `i128`",
        );
    }
}

/// Whether an opcode computes with floats. `freeze` computes nothing, and `frem` has a rule of its own.
fn computes(opcode: &[u8]) -> bool {
    opcode.starts_with(b"f") && !opcode.starts_with(b"fre")
        || opcode.ends_with(b"tofp")
        || opcode == b"atomicrmw"
}

/// The first of some opcodes whose instruction has a `bfloat`.
fn first_on_bfloat(module: &Module<'_>, is_wanted: fn(&[u8]) -> bool) -> Option<Span> {
    let mut instructions =
        module.instructions(module.sites.iter().filter(|site| is_wanted(site.opcode.of(module.text))));
    let (site, _) = instructions
        .find(|(_, found)| found.types().any(|of| matches!(of, Type::Value(Scalar::BFloat, _))))?;
    Some(site.opcode)
}
