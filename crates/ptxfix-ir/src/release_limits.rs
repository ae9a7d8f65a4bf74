//! The releases that can read a module.

use ptxfix_syntax::Span;

use crate::dialects::{Form, NEWEST, OLDEST, Releases};
use ptxfix_syntax::text::quoted;

/// The first place that rules out the most releases at one end.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub release: u32,
    pub at: Span,
    pub(crate) form: Option<Form>,
}

impl Limit {
    pub fn described(&self, text: &[u8]) -> String {
        self.form.map_or_else(|| quoted(self.at.of(text)), |form| form.described.to_owned())
    }
}

/// What the oldest and the newest release that can read some text are due to.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReleaseLimits {
    pub first: Option<Limit>,
    pub last: Option<Limit>,
}

impl ReleaseLimits {
    pub fn releases(&self) -> Releases {
        let first = self.first.map_or(OLDEST, |limit| limit.release);
        Releases { first, last: self.last.map_or(NEWEST, |limit| limit.release) }
    }

    pub(crate) fn narrow(&mut self, releases: Releases, at: Span, form: Option<Form>) {
        let so_far = self.releases();
        if releases.first > so_far.first {
            self.first = Some(Limit { release: releases.first, at, form });
        }
        if releases.last < so_far.last {
            self.last = Some(Limit { release: releases.last, at, form });
        }
    }

    pub(crate) fn append(&mut self, later: Self) {
        if let Some(limit) = later.first {
            self.narrow(Releases { first: limit.release, last: NEWEST }, limit.at, limit.form);
        }
        if let Some(limit) = later.last {
            self.narrow(Releases { first: OLDEST, last: limit.release }, limit.at, limit.form);
        }
    }
}
