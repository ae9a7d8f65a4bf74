//! Repairs modules so that their exported names agree.

use ptxfix::internal::exports;
use ptxfix::{Error, Options, Outcome};

use crate::rename_map::RenameMap;

/// A module, and how to repair it.
pub struct Job<'a> {
    pub input: &'a [u8],
    pub options: Options,
}

/// Gives one result for each job, and adds the new exported names to the map.
pub fn fix<'a>(jobs: &mut [Job<'a>], map: &mut RenameMap) -> Vec<Result<Outcome<'a>, Error>> {
    let fix = |job: &mut Job<'a>, map: &RenameMap| {
        job.options.siblings = Some(map.siblings.clone());
        let outcome = ptxfix::fix(job.input, &job.options);
        job.options.siblings = None;
        outcome
    };
    let first: Vec<_> = jobs.iter_mut().map(|job| fix(job, map)).collect();
    if let [Ok(only)] = &first[..] {
        map.add(exports(only));
    }
    let news: Vec<bool> = first
        .iter()
        .map(|outcome| outcome.as_ref().is_ok_and(|outcome| map.lacks(exports(outcome))))
        .collect();
    if !news.contains(&true) {
        return first;
    }

    // A new name has to be free in every module, and then every module has to follow it.
    map.siblings.taken =
        first.into_iter().flatten().flat_map(|outcome| exports(&outcome).taken.clone()).collect();
    for (job, _) in jobs.iter_mut().zip(news).filter(|(_, has_news)| *has_news) {
        if let Ok(outcome) = fix(job, map) {
            map.add(exports(&outcome));
        }
    }
    map.siblings.taken.clear();
    jobs.iter_mut().map(|job| fix(job, map)).collect()
}
