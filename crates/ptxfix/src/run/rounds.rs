//! The order of the work on IR. A round runs the rewrites, each on the text that the last has left, then the other checks,
//! and then the conversion. Where that leaves calls of libdevice and a library has them, a second round links and
//! repairs those.

use std::borrow::Cow;

use ptxfix_ir::dialects::{OLDEST, Releases};
use ptxfix_ir::{Definitions, Items};
use ptxfix_syntax::Span;

use super::externals;
use super::passes::{Results, checks, ir_phases};
use crate::analysis::ir::{Module, on_all_cores};
use crate::error::Error;
use crate::fix::calls::Redirects;
use crate::fix::{self, Context, Findings, Splice};
use crate::report::{ExternalCall, Provider, Severity};
use crate::rules::convert::{self, Goal};
use crate::rules::{self, Check, Phase, Rewrite};
use crate::toolchain::Toolchain;
use crate::{cores, link};

/// The code as the edits so far have left it.
struct Code<'a> {
    text: Cow<'a, [u8]>,
    items: Items,
}

impl Code<'_> {
    fn module(&self) -> Module<'_> {
        Module::new(&self.text, &self.items)
    }

    /// Makes some edits, and reads again the items that they touch.
    fn edit(&mut self, splices: Vec<Splice>, out: &mut Findings) {
        let edited = fix::apply(&self.text, &splices);
        let lengths = Vec::from_iter(splices.iter().map(|splice| (splice.span, splice.text.len())));
        out.settle(&self.text, splices);
        self.items = std::mem::take(&mut self.items).after_edits(&edited, &lengths, &on_all_cores);
        out.linked.block = out.linked.cause.and_then(|_| link::last_block(&edited));
        self.text = edited.into();
    }
}

/// What is known of the input before any edit.
struct Input<'c> {
    cx: Context<'c>,
    definitions: Definitions,
    /// The releases of LLVM that read it.
    releases: Releases,
    /// Under `--kernel` or `--retarget`, the functions that could be kernels. The checks come too late to list them
    /// once one is a kernel, or where the host's triple has stopped the run.
    candidates: Vec<String>,
}

pub(super) fn on_ir(cx: &Context, items: Items, out: &mut Findings) -> Result<Results, Error> {
    /// A library other than libdevice may define some of its names, and call more math from there.
    const MOST_ROUNDS: usize = 3;
    let (mut code, mut input) = (Code { text: Cow::Borrowed(&cx.reading.code), items }, None);
    let mut results = round(cx, &mut input, &mut code, out)?;
    for _ in 1..MOST_ROUNDS {
        let is_in_library = |call: &ExternalCall| {
            call.provider == Provider::Libdevice && link::definition(cx, call.name.as_bytes()).is_some()
        };
        if !results.can_link || !results.externals.iter().any(is_in_library) {
            break;
        }
        code.edit(std::mem::take(&mut results.splices), out);
        out.linked.is_repeat = true;
        results = round(cx, &mut input, &mut code, out)?.after(results);
    }
    results.splices = out.ending_with(&code.text, results.splices);
    if let Some(Input { definitions, candidates, .. }) = input {
        results.definitions = definitions;
        if !candidates.is_empty() {
            results.candidates = candidates;
        }
    }
    results.is_linked = out.linked.block.is_some();
    cores::free(code.items, &code.text);
    Ok(results)
}

impl Results {
    /// These results of a later round, with what only the round before it has seen.
    fn after(mut self, earlier: Self) -> Self {
        for call in &mut self.externals {
            if let Some(known) = earlier.externals.iter().find(|known| known.name == call.name) {
                call.span = known.span;
            }
        }
        Self { exports: earlier.exports, candidates: earlier.candidates, ..self }
    }
}

/// Runs every check once. The splices of the results are those that are still to be made.
fn round<'c>(
    cx: &Context<'c>,
    input: &mut Option<Input<'c>>,
    code: &mut Code,
    out: &mut Findings,
) -> Result<Results, Error> {
    let mut module = code.module();
    let Input { cx, releases, .. } = &*input.get_or_insert_with(|| Input {
        cx: cx.for_ir(&module),
        definitions: Definitions::new(&module),
        releases: module.verification.limits.releases(),
        candidates: (cx.options.retarget
            || !cx.options.kernel.is_empty() && module.foreign_triple().is_none())
        .then(|| rules::kernel_candidates(cx, &module))
        .flatten()
        .map_or(Vec::new(), |(_, names)| names),
    });
    for phase in Phase::ALL {
        for check in checks(cx, phase) {
            let Check::Rewrite(check) = check else { continue };
            let mut pass = Rewrite { cx, module: &module, out, redirects: Redirects::new(cx, &module) };
            check(&mut pass);
            pass.redirects.follow(pass.out);
            pass.redirects.finish(pass.out);
            let splices = out.take_splices(&code.text);
            if out.is_stopped() {
                return Ok(Results { splices, ..Results::default() });
            } else if !splices.is_empty() {
                drop(module);
                code.edit(splices, out);
                module = code.module();
            }
        }
        if phase == Phase::Link
            && out.linked.block.is_some()
            && let Some(splices) = keep_readers(cx, &module, *releases, out)
        {
            drop(module);
            code.edit(splices, out);
            module = code.module();
        }
    }
    let goal = Goal::new(cx, &module)
        .filter(|goal| convert::obstacle(cx, &module).is_none() && !goal.is_met_by(&module));
    let mut results = ir_phases(cx, &module, goal.is_some(), out)?;
    results.splices = out.take_splices(&code.text);
    if let Some(goal) = goal {
        if !results.splices.is_empty() {
            drop(module);
            code.edit(results.splices, out);
            module = code.module();
        }
        let converted = convert::convert(cx, &module, goal, out);
        externals::replace(&mut results.externals, &converted.replaced);
        results.splices = converted.splices;
    }
    Ok(results)
}

/// With no toolchain chosen, the output is to suit each release that reads the input. So where a library is in another
/// dialect, this converts for the release that would be lost, if that can be done.
fn keep_readers(cx: &Context, module: &Module, wanted: Releases, out: &mut Findings) -> Option<Vec<Splice>> {
    let (now, oldest) = (module.verification.limits.releases(), wanted.first.max(OLDEST));
    let lost = [oldest, wanted.last].into_iter().find(|&release| wanted.has(release) && !now.has(release))?;
    let converting = &Context { toolchain: Toolchain::llc(lost), ..*cx };
    let is_possible = cx.toolchain.chosen().is_none() && convert::obstacle(cx, module).is_none();
    let goal = Goal::new(converting, module).filter(|_| is_possible)?;
    // Only its verdict counts, so its findings need no true places.
    let mut trial = Findings::new(converting, None);
    trial.linked.block = Some(Span::new(0, module.text.len()));
    trial.linked.cause = Some(Span::default());
    convert::convert(converting, module, goal, &mut trial);
    let fails = trial.diagnostics.iter().any(|found| found.severity == Severity::Error && !found.fixed);
    (!fails).then(|| convert::convert(converting, module, goal, out).splices)
}
