use ptxfix_isa::{Gpu, Version};
use ptxfix_syntax::ptx::lex;

use crate::analysis::ptx::{Directive, HeaderLine, Linkage, Module};
use crate::rules::prelude::*;
use crate::toolchain::architecture;

pub(crate) const RULE: Rule = Rule {
    id: "repeated-header",
    title: "A second header",
    repairs: true,
    rejection: "Parsing error near '.version 7.8': syntax error",
    explanation: "Joining two PTX files leaves `.version`, `.target` and `.address_size` in the middle, where ptxas does \
        not accept them. They are removed, and the first header gets the higher version and the newer target. Two \
        address sizes cannot be joined, nor can a target such as `sm_90a` with another.",
    example: concat!(
        ptx_example!(".visible .func first()\n{\n\tret;\n}\n\n"),
        ptx_example!(".visible .entry second()\n{\n\tcall first;\n\tret;\n}\n")
    ),
    options: "",
    messages: &[messages::SYNTAX],
    checks: &[(Phase::Structure, Check::Ptx(check))],
};

fn check(pass: &mut PtxPass) {
    let (module, header, text) = (pass.module, &pass.module.header, pass.module.text);
    if header.repeated.is_empty() {
        return;
    }
    let (mut version, mut target, mut has_size) =
        (header.version, header.target, header.address_size.is_some());
    let (mut fix, mut headers) = (Fix::default(), Vec::<Span>::new());
    for line in &header.repeated {
        if let Some(difference) = difference(module, line) {
            let finding = RULE.error(line.span, difference);
            pass.out.add(finding.advise("assemble the two modules apart, with `ptxas -c`"));
            continue;
        }
        // Of two equal ones, the first stays.
        let later = Some(line.operand);
        match line.directive {
            Directive::Version => {
                version = std::cmp::max_by_key(later, version, |span| Version::parse((*span)?.of(text)))
            }
            Directive::Target => {
                target =
                    std::cmp::max_by_key(later, target, |span| span.map(|span| architecture(span.of(text))))
            }
            Directive::AddressSize if !std::mem::replace(&mut has_size, true) => {
                fix.insert(header.end, [pass.cx.newline, ".address_size 64"].concat())
            }
            Directive::AddressSize => {}
        }
        fix.delete(line.span.with_line(text));
        match headers.last_mut().filter(|last| lex::trivia(text, last.end()) == line.span.start()) {
            Some(last) => *last = last.to(line.span),
            None => headers.push(line.span),
        }
    }
    // The first header takes copies, so that a later rule can edit the operand where it stands.
    for (first, chosen) in [(header.version, version), (header.target, target)] {
        if let (Some(first), Some(chosen)) = (first.filter(|_| first != chosen), chosen) {
            fix.rewrite(first, [Piece::Source(chosen)]);
        }
    }

    let Some(&first) = headers.first() else { return };
    let finding = RULE.error(first, "the header is repeated, as when two files are joined").at_each(headers);
    let finding = match obstacle(module) {
        Some(why) => finding.advise(format!(
            "they cannot be merged, since {why}; assemble the modules apart, with `ptxas -c`"
        )),
        None => finding.repair("merged into the first one", fix),
    };
    if pass.out.add(finding) {
        (pass.stated_version, pass.target) = (version, target);
        pass.gpu = target.and_then(|span| Gpu::named(span.of(text)));
        pass.version = version.and_then(|span| Version::parse(span.of(text)));
    }
}

/// How a later directive contradicts the first header.
fn difference(module: &Module, line: &HeaderLine) -> Option<String> {
    let (header, text, own) = (&module.header, module.text, line.operand.of(module.text));
    let only_in = |options: &[Span], others: &[Span]| {
        let is_shared = |option: &[u8]| others.iter().any(|other| other.of(text) == option);
        let is_neutral = |option: &[u8]| matches!(option, b"debug" | b"texmode_unified");
        options.iter().map(|option| option.of(text)).find(|option| !is_neutral(option) && !is_shared(option))
    };
    if let Some(option) = only_in(&line.options, &header.options) {
        return Some(format!("this header has {}, and the first one does not", quoted(option)));
    }
    let option = only_in(&header.options, &line.options);
    if let Some(option) = option.filter(|_| line.directive == Directive::Target) {
        return Some(format!("the first header has {}, and this one does not", quoted(option)));
    }
    let first = match line.directive {
        Directive::Version => header.version,
        Directive::Target => header.target,
        Directive::AddressSize => header.address_size,
    };
    let is_plain = |gpu: &[u8]| gpu.last().is_some_and(u8::is_ascii_digit);
    match (line.directive, first.map(|first| first.of(text))) {
        // ptxas takes a module without `.address_size` for a 64-bit one.
        (Directive::AddressSize, None) if own == b"64" => None,
        (_, None) => {
            Some(format!("this header has {}, and the first one does not", quoted(line.span.of(text))))
        }
        (Directive::Version, _) => None,
        (Directive::Target, Some(first)) if is_plain(first) && is_plain(own) => None,
        (_, Some(first)) => (own != first)
            .then(|| format!("this header says {}, and the first one {}", quoted(own), quoted(first))),
    }
}

/// Why the modules would mean something else as one.
fn obstacle(module: &Module) -> Option<String> {
    if module.is_broken() {
        return Some("a statement does not parse".to_owned());
    }
    // ptxas would bind such an import to the other module's private variable without a word.
    let imports = module.variables.iter().filter(|found| found.linkage == Linkage::Extern);
    let mut imported = imports.flat_map(|found| &found.names).map(|&(_, id)| &module.symbols[id]);
    let private = imported.find(|symbol| symbol.linkage == Linkage::Internal)?;
    Some(format!("one imports {} and one has a private variable of that name", quoted(private.name)))
}
