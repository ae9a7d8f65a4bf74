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
pub(crate) mod broken_declaration;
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
pub const RULES: &[&Rule] = &[
    &illegal_name::ENTRY,
    &generated_name::ENTRY,
    &stale_name::ENTRY,
    &exported_rename::ENTRY,
    &ambiguous_name::ENTRY,
    &undeclared_name::ENTRY,
    &broken_declaration::ENTRY,
    &bare_register::ENTRY,
    &hidden_symbol::ENTRY,
    &duplicate_name::ENTRY,
    &silent_capture::ENTRY,
    &libdevice_math::ENTRY,
    &inexact_frem::ENTRY,
    &unsupported_math::ENTRY,
    &link_libdevice::ENTRY,
    &unknown_intrinsic::ENTRY,
    &unresolved_extern::ENTRY,
    &printf_call::ENTRY,
    &memory_call::ENTRY,
    &alias::ENTRY,
    &stack_protector::ENTRY,
    &host_triple::ENTRY,
    &thread_local::ENTRY,
    &global_constructor::ENTRY,
    &cyclic_initializer::ENTRY,
    &shared_initializer::ENTRY,
    &dynamic_alloca::ENTRY,
    &wide_arithmetic::ENTRY,
    &atomic_ordering::ENTRY,
    &kernel_misuse::ENTRY,
    &unsupported_construct::ENTRY,
    &ptx_version::ENTRY,
    &debug_target::ENTRY,
    &repeated_header::ENTRY,
    &late_declaration::ENTRY,
    &prototype_conflict::ENTRY,
    &unsynced_warp::ENTRY,
    &file_directive::ENTRY,
    &parenthesized_name::ENTRY,
    &double_percent::ENTRY,
    &lone_dollar::ENTRY,
    &stray_semicolon::ENTRY,
    &stray_bytes::ENTRY,
    &joined_modules::ENTRY,
    &pasted_text::ENTRY,
];

/// Each rule's id and title. The page and the core use this in place of [`RULES`], which keeps the
/// reference's prose out of the wasm.
pub static TITLES: [(RuleId, &str); RULES.len()] = {
    let mut titles = [("", ""); RULES.len()];
    let mut index = 0;
    while index < RULES.len() {
        titles[index] = (RULES[index].id, RULES[index].title);
        index += 1;
    }
    titles
};

/// The examples of the three main repairs: names, registers and math.
pub const MAIN_EXAMPLES: [&str; 3] =
    [illegal_name::ENTRY.example, bare_register::ENTRY.example, libdevice_math::ENTRY.example];

pub(crate) type RuleId = &'static str;

/// A rule's entry in the reference. The tests run each example through the real tools.
#[derive(Debug)]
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
