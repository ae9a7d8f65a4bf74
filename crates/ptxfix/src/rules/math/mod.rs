//! The rules of the topic "Math".

pub(super) mod constrained_math;
pub(super) mod inexact_frem;
pub(super) mod libdevice_math;
pub(super) mod link_libdevice;
pub(super) mod unsupported_math;
