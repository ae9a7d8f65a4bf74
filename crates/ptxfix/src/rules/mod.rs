//! The rules. Each lives in one file with its id, its explanation and its example.

/// Builds an example: a header, and the given lines.
macro_rules! ptx_example {
    ($text:expr) => {
        concat!(".version 7.8\n.target sm_80\n.address_size 64\n\n", $text)
    };
}
macro_rules! ir_example {
    ($text:expr) => {
        concat!("target triple = \"nvptx64-nvidia-cuda\"\n\n", $text)
    };
}

pub(crate) mod alias;
pub(crate) mod ambiguous_name;
pub(crate) mod atomic_ordering;
pub(crate) mod bare_register;
pub(crate) mod cyclic_initializer;
pub(crate) mod debug_target;
pub(crate) mod double_percent;
pub(crate) mod duplicate_name;
pub(crate) mod dynamic_alloca;
pub(crate) mod exported_rename;
pub(crate) mod file_directive;
pub(crate) mod generated_name;
pub(crate) mod global_constructor;
pub(crate) mod hidden_symbol;
pub(crate) mod host_triple;
pub(crate) mod illegal_name;
pub(crate) mod inexact_frem;
pub(crate) mod joined_modules;
pub(crate) mod kernel_misuse;
pub(crate) mod late_declaration;
pub(crate) mod libdevice_math;
pub(crate) mod link_libdevice;
pub(crate) mod lone_dollar;
pub(crate) mod memory_call;
pub(crate) mod parenthesized_name;
pub(crate) mod pasted_text;
pub(crate) mod printf_call;
pub(crate) mod prototype_conflict;
pub(crate) mod ptx_version;
pub(crate) mod repeated_header;
pub(crate) mod shared_initializer;
pub(crate) mod silent_capture;
pub(crate) mod stack_protector;
pub(crate) mod stale_name;
pub(crate) mod stray_bytes;
pub(crate) mod stray_semicolon;
pub(crate) mod thread_local;
pub(crate) mod undeclared_name;
pub(crate) mod unknown_intrinsic;
pub(crate) mod unresolved_extern;
pub(crate) mod unsupported_construct;
pub(crate) mod unsupported_math;
pub(crate) mod unsynced_warp;
pub(crate) mod wide_arithmetic;

/// Every rule, in the order of the reference.
pub static RULES: &[&Rule] = &[
    &illegal_name::RULE,
    &generated_name::RULE,
    &stale_name::RULE,
    &exported_rename::RULE,
    &ambiguous_name::RULE,
    &undeclared_name::RULE,
    &bare_register::RULE,
    &hidden_symbol::RULE,
    &duplicate_name::RULE,
    &silent_capture::RULE,
    &libdevice_math::RULE,
    &inexact_frem::RULE,
    &unsupported_math::RULE,
    &link_libdevice::RULE,
    &unknown_intrinsic::RULE,
    &unresolved_extern::RULE,
    &printf_call::RULE,
    &memory_call::RULE,
    &alias::RULE,
    &stack_protector::RULE,
    &host_triple::RULE,
    &thread_local::RULE,
    &global_constructor::RULE,
    &cyclic_initializer::RULE,
    &shared_initializer::RULE,
    &dynamic_alloca::RULE,
    &wide_arithmetic::RULE,
    &atomic_ordering::RULE,
    &kernel_misuse::RULE,
    &unsupported_construct::RULE,
    &ptx_version::RULE,
    &debug_target::RULE,
    &repeated_header::RULE,
    &late_declaration::RULE,
    &prototype_conflict::RULE,
    &unsynced_warp::RULE,
    &file_directive::RULE,
    &parenthesized_name::RULE,
    &double_percent::RULE,
    &lone_dollar::RULE,
    &stray_semicolon::RULE,
    &stray_bytes::RULE,
    &joined_modules::RULE,
    &pasted_text::RULE,
];

/// A rule's entry in the reference. The tests run each example through the real tools.
#[derive(Debug, serde::Serialize)]
pub struct Rule {
    /// What reports and `--skip` call it.
    pub id: &'static str,
    /// The fault, in a few words.
    pub title: &'static str,
    /// Whether it repairs its example, or only explains.
    pub repairs: bool,
    /// What the toolchain prints for the example. Empty where it stays silent.
    pub rejection: &'static str,
    /// Paragraphs, with code between backticks.
    pub explanation: &'static str,
    /// A module with the fault.
    pub example: &'static str,
    /// The command-line options that go with the example.
    pub options: &'static str,
}
