use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::Module;
use crate::ptx::features::{self, Version};
use crate::sort;
use crate::span::Span;

pub(crate) const RULE: RuleId = "ptx-version";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
            module.features.iter().map(|(&name, &span)| (name, span)).collect();
        sort::by(&mut used, |(_, span)| span.start());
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

/// Gives the version that the output should state. `stated` is the one that the input does.
pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    stated: Option<Version>,
    target: Option<Span>,
    out: &mut Findings,
) -> Option<Version> {
    if !cx.runs(RULE) {
        return stated;
    }
    match (module.header.version, target) {
        _ if cx.excerpt => {}
        (None, Some(target)) => out
            .error(RULE, target, "there is no `.version` before `.target`")
            .advise("a module starts with one, such as `.version 7.8`"),
        (Some(version), None) => out
            .error(RULE, version, "there is no `.target` after `.version`")
            .advise("name the oldest GPU to run on, as in `.target sm_75`"),
        _ => {}
    }
    let at = module.header.version?;
    let Demand { highest: (needed, cause), unknown } = Demand::new(module, target);
    let Some(stated) = stated else {
        out.error(RULE, at, format!("{} is not a version", quoted(at.of(module.text))))
            .advise("write a major and a minor number, such as 7.8");
        return None;
    };
    let ceiling = cx.options.cuda.and_then(|cuda| Some((cuda, Version::read_by(cuda)?)));
    let too_new = ceiling.filter(|&(_, newest)| stated.max(needed) > newest);
    let (problem, choice) = match too_new {
        Some((cuda, newest)) if needed > newest => {
            out.error(
                RULE,
                at,
                format!("{cause} needs PTX {needed}, and CUDA {cuda} reads only up to {newest}"),
            )
            .advise("use a newer toolkit, or compile for an older target");
            return Some(stated);
        }
        Some((cuda, newest)) => {
            (format!("`.version {stated}` is too new for CUDA {cuda}, which reads up to {newest}"), newest)
        }
        None if stated < needed => {
            out.error(RULE, at, format!("`.version {stated}` is too low: {cause} needs {needed}"))
                .repaired(format!("raised to {needed}"));
            return Some(needed);
        }
        None if stated > Version::NEWEST => {
            if cx.cuda_may_predate(13, 6) {
                out.warning(RULE, at, format!("`.version {stated}` is newer than CUDA 13.5 reads"))
                    .advise("give --cuda to have it lowered");
            }
            return Some(stated);
        }
        None if stated.real() != stated => (format!("there is no PTX version {stated}"), stated.real()),
        None => return Some(stated),
    };
    let found = out.error(RULE, at, problem);
    if let Some(feature) = unknown {
        found.advise(format!(
            "ptxfix does not know which version {feature} needs; try `.version {choice}` yourself"
        ));
        return Some(stated);
    }
    found.repaired(format!("changed to {choice}, since nothing newer is used"));
    Some(choice)
}
