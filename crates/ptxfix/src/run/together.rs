//! Repairs the modules of one program, so that their exported names agree.

use std::sync::Arc;

use ptxfix_syntax::text::quoted;
use rustc_hash::FxHashSet;

use super::Outcome;
use crate::error::Error;
use crate::fix::Siblings;
use crate::fix::names::{Plan, Symbols};
use crate::job::Job;
use crate::report::SymbolKind;
use crate::toolchain::names::{has_filler, illegality_in_ir};

/// The new names of a program's exported symbols. An old name is bytes, since it need not be UTF-8.
#[derive(Clone, Debug, Default)]
pub struct RenameMap {
    siblings: Siblings,
    new_names: FxHashSet<String>,
    added: Vec<(Vec<u8>, String, SymbolKind)>,
}

impl RenameMap {
    /// Enters a rename that was settled earlier.
    ///
    /// # Errors
    ///
    /// Fails where the new name is illegal, or the map has either name already.
    pub fn insert(&mut self, from: &[u8], to: &str) -> Result<(), Error> {
        if illegality_in_ir(to.as_bytes()).is_some() {
            Err(Error(format!("{} is not a legal name in PTX", quoted(to))))
        } else if self.new_names.contains(to) {
            Err(Error(format!("it gives the name {} twice", quoted(to))))
        } else if self.siblings.renames.contains_key(from) {
            Err(Error(format!("it renames {} twice", quoted(from))))
        } else {
            self.new_names.insert(to.to_owned());
            self.siblings.renames.insert(from.to_vec(), to.to_owned());
            self.reserve(to.as_bytes());
            Ok(())
        }
    }

    /// The renames that [`fix_together`] has entered: the old name, the new one, and what it names.
    pub fn added(&self) -> impl Iterator<Item = (&[u8], &str, SymbolKind)> {
        self.added.iter().map(|(from, to, kind)| (&from[..], &to[..], *kind))
    }

    fn reserve(&mut self, name: &[u8]) {
        Arc::make_mut(&mut self.siblings.taken).insert(name, None);
    }

    fn lacks(&self, exports: &Exports) -> bool {
        exports.renames.iter().any(|(from, ..)| !self.siblings.renames.contains_key(from))
    }

    fn learn(&mut self, exports: &Exports) {
        for rename in &exports.renames {
            if self.insert(&rename.0, &rename.1).is_ok() {
                self.added.push(rename.clone());
            }
        }
    }
}

/// What one module has to tell the others.
#[derive(Debug, Default)]
pub(super) struct Exports {
    /// Each exported symbol that got a new name: the old one, the new one and what it is.
    renames: Vec<(Vec<u8>, String, SymbolKind)>,
    /// Its names that a rename elsewhere could also arrive at.
    taken: Vec<Vec<u8>>,
    /// What it defines and exports.
    defined: Vec<Vec<u8>>,
    /// What it only declares.
    wanted: Vec<Vec<u8>>,
}

impl Exports {
    pub fn new(symbols: &impl Symbols, plan: Plan, siblings: &Siblings) -> Self {
        let renames = plan.exported.into_iter().map(|(old, to)| (old.link_name().to_vec(), to, old.kind));
        let mut exports = Self { renames: renames.collect(), ..Self::default() };
        if !siblings.exist {
            return exports;
        }
        for subject in (0..symbols.count()).map(|id| symbols.subject(id)) {
            let name = subject.link_name();
            exports.taken.extend(has_filler(name).then(|| name.to_vec()));
            exports.defined.extend((subject.is_exported && subject.is_defined).then(|| name.to_vec()));
            exports
                .wanted
                .extend((!subject.is_defined && !name.starts_with(b"llvm.")).then(|| name.to_vec()));
        }
        exports
    }

    /// Leaves out the definitions that come from libraries, since each module has to link those itself.
    pub fn without<'n>(mut self, linked: impl Iterator<Item = &'n String>) -> Self {
        let linked = FxHashSet::from_iter(linked.map(String::as_bytes));
        self.defined.retain(|name| !linked.contains(&name[..]));
        self
    }
}

/// Repairs the modules of one program, and gives one result for each.
///
/// An exported symbol gets the same new name in all of them, which is the one in `map` or is added to it.
/// A function that one of them defines is not taken for a library's in another. With
/// [`Options::relocatable`](crate::Options::relocatable), an extern that none of them defines gets a warning.
pub fn fix_together<'a>(
    modules: &[(&'a [u8], &Job)],
    map: &mut RenameMap,
) -> Vec<Result<Outcome<'a>, Error>> {
    map.siblings.exist = modules.len() > 1;
    let fix = |&(input, job): &(&'a [u8], &Job), map: &RenameMap| job.fix_beside(input.into(), &map.siblings);
    let first: Vec<_> = modules.iter().map(|module| fix(module, map)).collect();
    if let [Ok(only)] = &first[..] {
        map.learn(&only.repair.results.exports);
        return first;
    }
    let outcomes = || first.iter().flatten();
    let defined: FxHashSet<Vec<u8>> =
        outcomes().flat_map(|outcome| outcome.repair.results.exports.defined.clone()).collect();
    let mut subjects =
        outcomes().flat_map(|outcome| &outcome.report().diagnostics).flat_map(|found| &found.subject);
    let has_news = |outcome: &Outcome| map.lacks(&outcome.repair.results.exports);
    let mut wanted = outcomes().flat_map(|outcome| &outcome.repair.results.exports.wanted);
    let may_not_link =
        modules.iter().any(|(_, job)| job.options.relocatable) && wanted.any(|name| !defined.contains(name));
    if !may_not_link && !outcomes().any(has_news) && !subjects.any(|name| defined.contains(name.as_bytes())) {
        return first;
    }

    // A new name has to be free in every module, and then every module has to follow it.
    let with_news: Vec<_> =
        modules.iter().zip(&first).filter(|(_, outcome)| outcome.as_ref().is_ok_and(has_news)).collect();
    let mut cautious = map.clone();
    outcomes()
        .flat_map(|outcome| &outcome.repair.results.exports.taken)
        .for_each(|name| cautious.reserve(name));
    for (module, _) in with_news {
        if let Ok(outcome) = fix(module, &cautious) {
            cautious.learn(&outcome.repair.results.exports);
            map.learn(&outcome.repair.results.exports);
        }
    }
    drop(first);
    map.siblings.defined = Some(defined);
    let outcomes = modules.iter().map(|module| fix(module, map)).collect();
    map.siblings.defined = None;
    outcomes
}
