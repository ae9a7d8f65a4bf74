//! One or several modules in, outcomes out.

mod diff;
mod externals;
mod outcome;
mod passes;
mod position;
mod splices;
mod together;

use std::borrow::Cow;

use crate::error::Error;
use crate::fix::{self, Context, Siblings};
use crate::input::{self, Given, Reading};
use crate::job::Job;
use crate::options::Language;
use crate::rules::BARE_RULES;
use crate::text::quoted;

pub use diff::{Change, Mark};
pub use outcome::Outcome;
use outcome::Repair;
use passes::Module;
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
        if let Some((unknown, verb)) =
            skipped.chain(allowed).find(|(id, _)| !BARE_RULES.iter().any(|rule| rule.id == *id))
        {
            return Err(Error(format!("There is no rule {} to {verb}.", quoted(unknown))));
        }
        if self.options.nvvm && self.options.llvm.is_some() {
            return Err(Error(
                "Choose either libNVVM or a release of LLVM, since only one compiles the output.".to_owned(),
            ));
        }
        let given = input::decode(input)?;
        let run = Run { job: self, siblings };
        let repair = match run.if_it_parses(&given, self.options.language)? {
            Some(repair) => repair,
            None => run.with_care(&given)?,
        };
        Ok(Outcome::new(given, repair))
    }
}

struct Run<'a> {
    job: &'a Job,
    siblings: &'a Siblings,
}

impl Run<'_> {
    /// Text that parses as a module is never unwrapped.
    fn if_it_parses(&self, given: &Given<'_>, language: Option<Language>) -> Result<Option<Repair>, Error> {
        let Some((reading, language)) = input::as_it_stands(given, language) else { return Ok(None) };
        match Module::read(&reading.code, language) {
            Ok(module) if module.parses() => self.judge(&reading, module, None).map(Some),
            _ => Ok(None),
        }
    }

    fn unwrapped(
        &self,
        given: &Given<'_>,
        language: Option<Language>,
        withheld: Option<&'static str>,
    ) -> Result<Repair, Error> {
        let (reading, language) = input::unwrapped(given, language)?;
        // Its counts and its context lines would no longer fit the file that it is for.
        let in_patch = (reading.is_patch() && self.job.options.keep_wrapping)
            .then_some("a patch is not edited in place; repair the file that it changes");
        self.judge(&reading, Module::read(&reading.code, language)?, withheld.or(in_patch))
    }

    /// In broken text, an edit can change how its neighbours read. So the output is read again, and
    /// the edits stand only if it needs no more.
    fn with_care(&self, given: &Given<'_>) -> Result<Repair, Error> {
        let repair = self.unwrapped(given, self.job.options.language, None)?;
        if repair.splices.is_empty() {
            return Ok(repair);
        }
        let language = Some(repair.report.language);
        let output = Given { text: fix::apply(&given.text, &repair.splices).into(), was_utf16: false };
        let again =
            self.if_it_parses(&output, language)?.map_or_else(|| self.unwrapped(&output, language, None), Ok);
        if again.is_ok_and(|again| again.splices.is_empty()) {
            return Ok(repair);
        }
        self.unwrapped(
            given,
            language,
            Some("the text is too broken for a safe repair; correct its syntax first"),
        )
    }

    fn judge(
        &self,
        reading: &Reading<'_>,
        module: Module<'_>,
        withheld: Option<&'static str>,
    ) -> Result<Repair, Error> {
        passes::run(&Context::new(self.job, reading, self.siblings), module, withheld)
    }
}
