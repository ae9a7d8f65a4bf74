//! One or several modules in, outcomes out.

mod diff;
mod externals;
mod older_releases;
mod outcome;
mod passes;
mod position;
mod rounds;
mod sources;
mod splices;
mod together;

use std::borrow::Cow;

use ptxfix_syntax::span::{line_end, line_start};
use ptxfix_syntax::text::quoted;
use ptxfix_syntax::{Span, StatementError, SyntaxErrorKind};

use crate::error::Error;
use crate::fix::{self, Context, Siblings, Splice};
use crate::input::{self, Given, Reading};
use crate::job::Job;
use crate::options::Language;
use crate::rules::BARE_RULES;

pub use diff::{Change, Mark};
pub use outcome::Outcome;
use outcome::Repair;
use passes::Parsed;
pub use together::{RenameMap, fix_together};

impl Job {
    /// Repairs one module or fragment.
    ///
    /// # Errors
    ///
    /// As for [`fix`](crate::fix).
    pub fn fix<'a>(&self, input: impl Into<Cow<'a, [u8]>>) -> Result<Outcome<'a>, Error> {
        self.fix_beside(input.into(), &Siblings::default())
    }

    fn fix_beside<'a>(&self, input: Cow<'a, [u8]>, siblings: &Siblings) -> Result<Outcome<'a>, Error> {
        let skipped = self.options.skip.iter().map(|id| (id, "skip"));
        let allowed = self.options.allow.iter().filter(|id| *id != "all").map(|id| (id, "allow"));
        let unknown = skipped.chain(allowed).find(|(id, _)| !BARE_RULES.iter().any(|rule| rule.id == *id));
        if let Some((unknown, verb)) = unknown {
            return Err(Error(format!("There is no rule {} to {verb}.", quoted(unknown))));
        }
        if self.options.nvvm && self.options.llvm.is_some() {
            return Err(Error(
                "Choose either libNVVM or a release of LLVM, since only one compiles the output.".to_owned(),
            ));
        }
        let given = input::decode(input)?;
        let run = Run { job: self, siblings };
        let repair = run.with_care(&given)?;
        let mut outcome = Outcome::new(given, repair);
        older_releases::add(self, &mut outcome);
        Ok(outcome)
    }
}

struct Run<'a> {
    job: &'a Job,
    siblings: &'a Siblings,
}

impl Run<'_> {
    /// In broken text, an edit can change how its neighbours read. Where one might, the output is read again, and the
    /// edits stand only if it needs no more and has gained no syntax error.
    fn with_care(&self, given: &Given) -> Result<Repair, Error> {
        let (repair, is_in_doubt) = self.repair(given, self.job.options.language, None)?;
        if !is_in_doubt {
            return Ok(repair);
        }
        let language = Some(repair.report.language);
        let output = Given::new(fix::apply(&given.text, &repair.splices).into());
        let is_settled =
            |again: &Repair| again.splices.is_empty() && again.syntax_errors() <= repair.syntax_errors();
        if self.repair(&output, language, None).is_ok_and(|(again, _)| is_settled(&again)) {
            return Ok(repair);
        }
        let why = Some("the text is too broken for a safe repair; correct its syntax first");
        Ok(self.repair(given, language, why)?.0)
    }

    /// Repairs the text, with no fix if `withheld` says why. Also tells whether an edit may change how other text reads.
    fn repair(
        &self,
        given: &Given,
        language: Option<Language>,
        withheld: Option<&'static str>,
    ) -> Result<(Repair, bool), Error> {
        let judge = |reading: &Reading, parsed, withheld| {
            passes::run(&Context::new(self.job, reading, self.siblings), parsed, withheld)
        };
        let whole = input::as_it_stands(given, language);
        let parsed = whole.as_ref().and_then(|(reading, language)| {
            Some((reading, *language, Parsed::read(&reading.code, *language).ok()?))
        });
        // Text that parses as a module is never unwrapped.
        let parsed = match parsed {
            Some((reading, _, parsed)) if parsed.syntax_errors().is_empty() => {
                return Ok((judge(reading, parsed, withheld)?, false));
            }
            parsed => parsed,
        };
        let (reading, language) = input::unwrapped(given, language)?;
        if let Some((.., parsed)) =
            parsed.filter(|(whole, own, _)| (whole.layout(), *own) == (reading.layout(), language))
        {
            let errors = parsed.syntax_errors();
            let repair = judge(&reading, parsed, withheld)?;
            let is_in_doubt = errors.iter().any(|broken| is_disturbed(&reading, broken, &repair.splices));
            return Ok((repair, is_in_doubt));
        }
        // Its counts and its context lines would no longer fit the file that it is for.
        let in_patch = (reading.is_patch() && self.job.options.keep_wrapping)
            .then_some("a patch is not edited in place; repair the file that it changes");
        let repair = judge(&reading, Parsed::read(&reading.code, language)?, withheld.or(in_patch))?;
        let is_edited = !repair.splices.is_empty();
        Ok((repair, is_edited))
    }
}

/// Whether some edits of the given text may change how a statement with a syntax error reads. A slip with one reading
/// stays as it was read. A stray quote pairs with any other, and else only the statement's neighbours matter.
fn is_disturbed(reading: &Reading, broken: &StatementError, splices: &[Splice]) -> bool {
    let (text, statement) = (reading.given, reading.locate(broken.statement));
    let reach = match broken.error.kind {
        SyntaxErrorKind::Unclosed(_) => Span::new(0, text.len()),
        kind if broken.is_unread || kind.is_about_nesting() => {
            let (above, below) =
                (text[..statement.start()].trim_ascii_end(), text[statement.end()..].trim_ascii_start());
            Span::new(line_start(text, above.len()), line_end(text, text.len() - below.len()))
        }
        _ => return false,
    };
    let index = splices.partition_point(|splice| splice.span.end() < reach.start());
    splices.get(index).is_some_and(|next| next.span.start() <= reach.end())
}
