use ptxfix_syntax::Span;

use crate::analysis::ptx::Module;
use crate::fix::Fix;
use crate::rules::{Check, Phase, PtxPass, Rule};
use crate::target::features::{self, Version};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "ptx-version",
    title: "A .version that is too low or too high",
    repairs: true,
    rejection: "does not support .target sm_80",
    explanation: "Each target and each feature needs some `.version`, and each toolkit reads only up to one. A version \
        that is too low is raised to the lowest that will do. The machine code does not depend on it.\n\n\
        One that is too high for `--cuda` is lowered, provided that the module uses nothing newer and no word that \
        ptxfix does not know. ptxfix goes by opcodes, modifiers and directives. It does not see a feature that is only \
        a new form of operand, which ptxas then names.",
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
    explains: &["requires PTX ISA", "does not support .target", "Unsupported .version", "Missing .target"],
    may_explain: &[],
    checks: &[(Phase::Structure, Check::Ptx(header)), (Phase::Structure, Check::Ptx(version))],
};

/// What the module asks of `.version`.
#[derive(Default)]
struct Demand {
    /// The highest version needed, and what needs it.
    highest: (Version, String),
    /// The first feature whose version is not known.
    unknown: Option<String>,
}

impl Demand {
    fn new(module: &Module<'_>, target: Option<Span>) -> Self {
        let mut used: Vec<(&[u8], Span)> =
            module.features.iter().map(|(&name, places)| (name, places[0])).collect();
        used.sort_by_key(|&(_, first)| first);
        let target = target.map(|span| span.of(module.text)).map(|name| {
            let version = Version::of_target(name);
            (name, (version.unwrap_or_default(), version.is_some()))
        });
        let mut demand = Self::default();
        for (name, (version, is_known)) in
            target.into_iter().chain(used.iter().map(|&(name, _)| (name, features::needs(name))))
        {
            if version > demand.highest.0 {
                demand.highest = (version, described(name));
            }
            if !is_known {
                demand.unknown.get_or_insert_with(|| described(name));
            }
        }
        if module.flaws.iter().any(|flaw| flaw.is_unread) {
            demand.unknown.get_or_insert_with(|| "the statement that does not parse".to_owned());
        }
        demand
    }
}

fn described(feature: &[u8]) -> String {
    match str::from_utf8(feature) {
        Ok(features::ALIAS) => "`.alias`".to_owned(),
        Ok(features::MASK) => "a byte of an address in an initializer".to_owned(),
        Ok(features::SECTION_LABEL) => "a label in a debug section".to_owned(),
        Ok(features::LABEL_DIFFERENCE) => "a difference of labels in a debug section".to_owned(),
        _ => quoted(feature.strip_prefix(b"\"").unwrap_or(feature)),
    }
}

fn header(pass: &mut PtxPass<'_, '_>) {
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
            if !first.contains(version) && pass.flaws().all(|flaw| flaw.statement != first) =>
        {
            let word = Span::new(first.start(), ptxfix_syntax::ptx::lex::opcode(text, first.start()));
            RULE.error(word, "this stands before `.version`")
                .advise("only comments may; put the header first")
        }
        _ => return,
    };
    pass.out.add(finding);
}

fn version(pass: &mut PtxPass<'_, '_>) {
    let (cx, Some(at)) = (pass.cx, pass.stated_version) else { return };
    let Some(stated) = pass.version else {
        let finding = RULE.error(at, format!("{} is not a version", quoted(at.of(pass.module.text))));
        pass.out.add(finding.advise("write a major and a minor number, such as 7.8"));
        return;
    };
    let Demand { highest: (needed, cause), unknown } = Demand::new(pass.module, pass.target);
    let change = |problem: String, to: Version, how: String| {
        (RULE.error(at, problem).repair(how, Fix::replacing(at, to.to_string())), to)
    };
    let lower = |problem: String, to: Version| match &unknown {
        Some(feature) => {
            let help =
                format!("ptxfix does not know which version {feature} needs; try `.version {to}` yourself");
            (RULE.error(at, problem).advise(help), stated)
        }
        None => change(problem, to, format!("changed to {to}, since nothing newer is used")),
    };
    let ceiling = cx.options.cuda.and_then(|cuda| Some((cuda, Version::read_by(cuda)?)));
    let (finding, version) = match ceiling.filter(|&(_, newest)| stated.max(needed) > newest) {
        Some((cuda, newest)) if needed > newest => {
            let finding = RULE
                .error(at, format!("{cause} needs PTX {needed}, and CUDA {cuda} reads only up to {newest}"));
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
            (RULE.note(at, message).advise("for an older toolkit, give --cuda to have it lowered"), stated)
        }
        None if stated.real() != stated => lower(format!("there is no PTX version {stated}"), stated.real()),
        None => return,
    };
    if pass.out.add(finding) {
        pass.version = Some(version);
    }
}
