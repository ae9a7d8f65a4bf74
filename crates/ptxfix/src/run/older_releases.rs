//! Extends the releases of llc that a build plan names.
//!
//! With no release chosen, the checks allow for 14, 16, 19 or 22 and all later ones. A release just before that may read
//! the text too, as 15 reads opaque pointers. Only a run for that release shows whether it compiles the output.

use ptxfix_ir::dialects::OLDEST;

use super::Outcome;
use crate::commands::Command;
use crate::job::Job;
use crate::options::LlvmVersion;

/// A further run of a text up to this size is not felt. A larger one keeps the narrower range.
const SMALL: usize = 64 << 10;

pub(super) fn add(job: &Job, outcome: &mut Outcome<'_>) {
    let named = outcome.build_plan().and_then(|plan| plan.llvm);
    let is_wanted =
        job.options.llvm.is_none() && !outcome.report().has_errors() && outcome.source().len() <= SMALL;
    let Some((first, last)) = named.filter(|_| is_wanted) else { return };
    let (output, mut trial) = (outcome.text(), Job::new(job.options.clone()));
    (trial.options.minimal, trial.setup.file) = (true, job.setup.file.clone());
    trial.options.kernel.clear();
    // A release that cannot read the output would get a conversion, only for that to be thrown away.
    let readers = outcome.repair.results.oldest_reader.max(OLDEST)..first;
    let takes_it_as_it_is = |&release: &u32| {
        trial.options.llvm = Some(LlvmVersion(release));
        trial.fix(&output[..]).is_ok_and(|again| {
            !again.is_changed() && !again.report().has_errors() && llc(&again) == llc(outcome)
        })
    };
    let oldest = readers.rev().take_while(takes_it_as_it_is).last().unwrap_or(first);
    outcome.repair.results.plan.iter_mut().for_each(|plan| plan.llvm = Some((oldest, last)));
}

fn llc<'a>(outcome: &'a Outcome<'_>) -> Option<&'a Command> {
    outcome.build_plan()?.commands.iter().find(|command| command.program.starts_with("llc"))
}
