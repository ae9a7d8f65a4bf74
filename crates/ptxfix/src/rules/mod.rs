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

pub(crate) mod ambiguous_name;
pub(crate) mod bare_register;
pub(crate) mod duplicate_name;
pub(crate) mod exported_rename;
pub(crate) mod generated_name;
pub(crate) mod hidden_symbol;
pub(crate) mod host_triple;
pub(crate) mod illegal_name;
pub(crate) mod inexact_frem;
pub(crate) mod libdevice_math;
pub(crate) mod link_libdevice;
pub(crate) mod pasted_text;
pub(crate) mod silent_capture;
pub(crate) mod stale_name;
pub(crate) mod unknown_intrinsic;
pub(crate) mod unresolved_extern;
pub(crate) mod unsupported_math;

/// Every rule, in the order of the reference.
pub static RULES: &[&Rule] = &[
    &illegal_name::RULE,
    &generated_name::RULE,
    &stale_name::RULE,
    &exported_rename::RULE,
    &ambiguous_name::RULE,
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
    &host_triple::RULE,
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
