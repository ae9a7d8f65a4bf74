//! Sends calls in IR to another function, through a wrapper where the two differ.

mod adapter;
mod block;
mod compute;
mod correction;
mod fit;
mod lanes;
mod redirect;
mod site;
mod supply;
mod writer;

pub(crate) use block::{last_temporary, line_break, temporary};
pub(crate) use fit::Fit;
pub(crate) use redirect::{Redirects, Route};
pub(crate) use site::Site;
pub(crate) use writer::{Dialect, Value, Wrapper, Writer};
