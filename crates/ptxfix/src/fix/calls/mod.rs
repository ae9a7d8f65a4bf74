//! Sends calls in IR to another function, through a wrapper where the two differ.

mod adapter;
mod call_site;
mod compute;
mod correction;
mod fit;
mod redirect;
mod supply;

pub(crate) use fit::Fit;
pub(crate) use redirect::{Redirects, Route};
