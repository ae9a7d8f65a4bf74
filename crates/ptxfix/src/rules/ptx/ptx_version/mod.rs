mod ir;

use std::cmp::Reverse;

use ptxfix_isa::Version;

use crate::rules::pass::asking_llc;
use crate::rules::prelude::*;
use crate::toolchain::ptx_features;

pub(crate) const RULE: Rule = Rule {
    id: "ptx-version",
    title: "A .version that is too low or too high",
    repairs: true,
    rejection: "does not support .target sm_80",
    explanation: "Each target and each feature needs some `.version`, and each toolkit reads only up to one. A version \
        that is too low is raised to the lowest that will do. The machine code does not depend on it.\n\n\
        One that is too high for `--cuda` is lowered, provided that the module uses nothing newer and no word that \
        ptxfix does not know.\n\n\
        In IR, llc writes the lowest version that the GPU has. Where inline asm, a variadic function, an alias or \
        an address in a packed struct needs more, the commands ask for it.",
    example: ".version 6.3
.target sm_80
.address_size 64

.visible .entry squash(.param .u64 out)
{
	.reg .b64 %a;
	.reg .f32 %x;
	ld.param.u64 %a, [out];
	ld.global.L2::128B.f32 %x, [%a];
	tanh.approx.f32 %x, %x;
	st.global.f32 [%a], %x;
	ret;
}
",
    options: "",
    messages: &[&[
        "requires PTX ISA .version {} or later",
        "PTX .version {} does not support .target",
        "Unsupported .version {token}; current version is",
        "Missing .version directive at start of file",
        "Missing .target directive at start of file",
        "uses too much parameter space",
    ]],
    checks: &[
        (Phase::Structure, Check::Ptx(header)),
        (Phase::Target, Check::Ptx(version)),
        (Phase::Target, Check::Asm(in_asm)),
        (Phase::Layout, Check::Ir(ir::check)),
    ],
};

/// The highest version that the module needs, what needs it, and where that stands.
fn highest_need(pass: &PtxPass) -> Option<(Version, String, Span)> {
    let target = pass.gpu.zip(pass.target).map(|(gpu, at)| (gpu.version(), format!("`{gpu}`"), at));
    // What the target lacks has its error already.
    let met = pass.demands.iter().filter_map(|demand| {
        let need = demand.need.filter(|need| pass.gpu.is_none_or(|gpu| need.gpus.contains(gpu)))?;
        let version = pass.gpu.map_or(need.version, |gpu| need.version_on(gpu));
        Some((version, ptx_features::described(&demand.feature), demand.first))
    });
    let linking = pass.stated_version.filter(|_| pass.cx.options.relocatable && pass.has_table());
    let linking = linking.map(|at| (Version(3, 1), "`ptxas -c`".to_owned(), at));
    target.into_iter().chain(met).chain(linking).min_by_key(|&(version, ..)| Reverse(version))
}

/// The first thing in the module whose version is not known.
fn first_unknown(pass: &PtxPass) -> Option<String> {
    let (module, demand) = (pass.module, pass.demands.iter().find(|demand| demand.need.is_none()));
    let target = pass.target.filter(|_| pass.gpu.is_none()).map(|at| at.of(module.text));
    let first_suspect = module.suspects.first().map(|found| found.instruction.opcode.of(module.text));
    let suspect = first_suspect.filter(|_| pass.may_be_newer());
    let unread = || {
        let has_unread = module.syntax_errors.iter().any(|broken| broken.is_unread);
        has_unread.then(|| "the statement that does not parse".to_owned())
    };
    let feature = target.or(demand.map(|demand| &demand.feature[..]));
    feature.or(suspect).map(ptx_features::described).or_else(unread)
}

fn header(pass: &mut PtxPass) {
    let (header, text) = (&pass.module.header, pass.module.text);
    let finding = match (header.version, header.target, header.first_statement) {
        _ if pass.cx.is_excerpt || header.is_unread => return,
        (None, Some(target), _) => RULE
            .error(target, "there is no `.version` before `.target`")
            .advise("a module starts with one, such as `.version 7.8`"),
        (Some(version), None, _) => RULE
            .error(version, "there is no `.target` after `.version`")
            .advise("name the oldest GPU to run on, as in `.target sm_75`"),
        (Some(version), _, Some(first))
            if !first.contains(version) && pass.syntax_errors().all(|broken| broken.statement != first) =>
        {
            let word = Span::new(first.start(), ptxfix_syntax::ptx::lex::opcode(text, first.start()));
            RULE.error(word, "this stands before `.version`")
                .advise("only comments may; put the header first")
        }
        _ => return,
    };
    pass.out.add(finding.covering([Span::new(0, text.len())]));
}

fn version(pass: &mut PtxPass) {
    let (cx, Some(at)) = (pass.cx, pass.stated_version) else { return };
    let Some(stated) = pass.version else {
        let finding = RULE.error(at, format!("{} is not a version", quoted(at.of(pass.module.text))));
        pass.out.add(finding.advise("write a major and a minor number, such as 7.8"));
        return;
    };
    if !pass.has_table() {
        let finding =
            RULE.note(at, "PTX 1 has rules of its own, so the instructions and declarations go unchecked");
        pass.out.add(finding.unchecked());
    }
    let ((needed, cause, place), unknown) = (highest_need(pass).unwrap_or_default(), first_unknown(pass));
    let change = |problem: String, to: Version, how: String| {
        let finding = RULE.error(at, problem).repair(how, Fix::replacing(at, to.to_string()));
        (
            finding.lasting_fix(format!(
                "have the compiler write PTX {to}, as llc does with `-mattr=+ptx{}{}`",
                to.0, to.1
            )),
            to,
        )
    };
    let lower = |problem: String, to: Version| match &unknown {
        Some(feature) => {
            let help =
                format!("ptxfix does not know which version {feature} needs; try `.version {to}` yourself");
            (RULE.error(at, problem).advise(help), stated)
        }
        None => change(problem, to, format!("changed to {to}, since nothing newer is used")),
    };
    let ceiling = cx.options.cuda.zip(cx.newest_version());
    let (finding, version) = match ceiling.filter(|&(_, newest)| stated.max(needed) > newest) {
        Some((cuda, newest)) if needed > newest => {
            let message = format!("{cause} needs PTX {needed}, and CUDA {cuda} reads only up to {newest}");
            let finding = RULE.error(place, message);
            (finding.advise("use a newer toolkit, or compile for an older target"), stated)
        }
        Some((cuda, newest)) => lower(
            format!("`.version {stated}` is too new for CUDA {cuda}, which reads up to {newest}"),
            newest,
        ),
        None if stated < needed => change(
            format!("`.version {stated}` is too low: {cause} needs {needed}"),
            needed,
            format!("raised to {needed}"),
        ),
        None if stated > Version::NEWEST => {
            let message =
                format!("`.version {stated}` is newer than CUDA 13.5 reads, so what it adds goes unchecked");
            let finding =
                RULE.note(at, message).advise("for an older toolkit, give --cuda to have it lowered");
            (finding.unchecked(), stated)
        }
        None if stated.real() != stated => lower(format!("there is no PTX version {stated}"), stated.real()),
        None => return,
    };
    if pass.out.add(finding.covering([Span::new(0, pass.module.text.len())])) {
        pass.version = Some(version);
    }
}

fn in_asm(pass: &mut PtxPass, _: &Asm) {
    let (cx, written) = (pass.cx, pass.cx.written_by_llc(pass.gpu));
    let Some((needed, cause, at)) = highest_need(pass).filter(|&(needed, ..)| needed > written) else {
        return;
    };
    pass.out.add(asking_llc(cx, RULE.id, at, &cause, needed));
}
