//! The rules of the topic "Calls that nothing defines".

pub(super) mod memory_call;
pub(super) mod never_returns;
pub(super) mod nvvm_intrinsic;
pub(super) mod printf_call;
pub(super) mod runtime_call;
pub(super) mod stack_protector;
pub(super) mod static_guard;
pub(super) mod stdio_stream;
pub(super) mod unknown_intrinsic;
pub(super) mod unresolved_extern;
pub(super) mod weak_extern;
pub(super) mod wide_arithmetic;
