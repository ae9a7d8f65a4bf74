//! The releases that can read a module.

use ptxfix_syntax::Span;

use crate::target::dialects::{Form, NEWEST, OLDEST, Releases};
use crate::text::quoted;

/// The first place that rules out the most releases at one end.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub release: u32,
    pub at: Span,
    form: Option<Form>,
}

impl Limit {
    pub fn described(&self, text: &[u8]) -> String {
        self.form.map_or_else(|| quoted(self.at.of(text)), |form| form.described.to_owned())
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Readers {
    pub first: Option<Limit>,
    pub last: Option<Limit>,
}

impl Readers {
    pub fn releases(&self) -> Releases {
        Releases {
            first: self.first.map_or(OLDEST, |limit| limit.release),
            last: self.last.map_or(NEWEST, |limit| limit.release),
        }
    }

    pub(super) fn narrow(&mut self, releases: Releases, at: Span, form: Option<Form>) {
        let so_far = self.releases();
        if releases.first > so_far.first {
            self.first = Some(Limit { release: releases.first, at, form });
        }
        if releases.last < so_far.last {
            self.last = Some(Limit { release: releases.last, at, form });
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        if let Some(limit) = later.first {
            self.narrow(Releases { first: limit.release, last: NEWEST }, limit.at, limit.form);
        }
        if let Some(limit) = later.last {
            self.narrow(Releases { first: OLDEST, last: limit.release }, limit.at, limit.form);
        }
    }
}
