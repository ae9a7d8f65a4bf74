//! The registry. A rule is one file, with its checks, its explanation and its example, a `mod` line in its folder,
//! and one line here.

pub(crate) mod convert;
mod linking;
pub(crate) mod messages;
mod opcodes;
mod pass;
mod prelude;
mod rule;
mod verifier_errors;

pub(crate) use pass::{External, IrPass, PtxPass, Rewrite};
pub use rule::Rule;
pub(crate) use rule::{Check, Phase};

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

// The folders come after the macros, which they use.
mod dialect;
mod math;
mod module;
mod names;
mod ptx;
mod runtime;
mod syntax;
mod validity;

pub(crate) use module::no_kernel::kernel_candidates;

/// Lists the `RULE` of each `folder/file`.
macro_rules! registry {
    ($($folder:ident $topic:literal { $($file:ident)* })*) => {
        /// Every rule, in the order of the reference. The checks of one phase run in this order too.
        pub const RULES: &[&Rule] = &[$($(&$folder::$file::RULE,)*)*];

        /// Every rule without its prose. A run uses these, so that the page's engine need not download it.
        pub(crate) const BARE_RULES: &[Rule] =
            &[$($(Rule { title: "", rejection: "", explanation: "", example: "", ..$folder::$file::RULE },)*)*];

        /// Every rule with only its messages. [`explain`](crate::explain) uses these, so that it links no check.
        pub(crate) const RULE_MESSAGES: &[Rule] =
            &[$($(Rule { title: "", explanation: "", example: "", checks: &[], ..$folder::$file::RULE },)*)*];

        /// Every rule, under the headings of the reference.
        pub const RULES_BY_TOPIC: &[(&str, &[&Rule])] = &[$(($topic, &[$(&$folder::$file::RULE,)*]),)*];

        /// The same headings, with only the id and the title of each rule, as in [`RULE_TITLES`].
        pub const RULE_TOPICS: &[(&str, &[(&str, &str)])] =
            &[$(($topic, &[$(($folder::$file::RULE.id, $folder::$file::RULE.title),)*]),)*];
    };
}

registry! {
    names "Names and registers" {
        illegal_name
        generated_name
        stale_name
        exported_rename
        ambiguous_name
        undeclared_name
        duplicate_name
        hidden_symbol
        silent_capture
        bare_register
    }
    math "Math" {
        libdevice_math
        inexact_frem
        constrained_math
        unsupported_math
        link_libdevice
    }
    runtime "Calls that nothing defines" {
        unknown_intrinsic
        nvvm_intrinsic
        unresolved_extern
        weak_extern
        printf_call
        memory_call
        runtime_call
        never_returns
        static_guard
        stdio_stream
        stack_protector
        wide_arithmetic
    }
    module "What llc cannot compile for a GPU" {
        no_kernel
        chosen_kernel
        unreached_code
        host_triple
        alias
        thread_local
        global_constructor
        relative_table
        cyclic_initializer
        shared_initializer
        dynamic_alloca
        atomic_ordering
        stack_atomic
        odd_integer
        call_type
        variadic_invoke
        kernel_misuse
        launch_bounds
        address_space
        debug_text
        unsupported_construct
        unlowered_operation
    }
    dialect "Other releases of LLVM, and libNVVM" {
        newer_syntax
        removed_syntax
        old_syntax
        typed_pointers
        newer_intrinsic
        older_backend
        libnvvm
    }
    validity "What llvm-as refuses" {
        undefined_value
        redefined_value
        wrong_type
        broken_block
        value_number
        bad_alignment
        bad_constant
        undominated_use
        bad_attribute
        bad_linkage
        bad_instruction
        intrinsic_signature
        asm_constraint
        bad_metadata
        missing_location
    }
    ptx "Instructions, declarations and targets in PTX" {
        joined_modules
        repeated_header
        unknown_opcode
        wrong_modifier
        operand_mismatch
        call_mismatch
        invalid_declaration
        space_limit
        register_limit
        optix_module
        emulated_half
        ptx_target
        ptx_version
        address_size
        debug_target
        late_declaration
        prototype_conflict
        unsynced_warp
    }
    syntax "Syntax and pasted text" {
        syntax_error
        broken_declaration
        missing_semicolon
        stray_semicolon
        negative_offset
        file_directive
        foreign_directive
        parenthesized_name
        double_percent
        lone_dollar
        asm_operand
        stray_bytes
        pasted_text
    }
}

/// Each rule's id and title. A program that uses this in place of [`RULES`] links neither checks nor prose.
pub static RULE_TITLES: [(&str, &str); RULES.len()] = {
    let mut titles = [("", ""); RULES.len()];
    let mut index = 0;
    while index < RULES.len() {
        titles[index] = (RULES[index].id, RULES[index].title);
        index += 1;
    }
    titles
};

/// The examples of the three main repairs: names, registers and math.
pub const MAIN_EXAMPLES: [&str; 3] = [
    names::illegal_name::RULE.example,
    names::bare_register::RULE.example,
    math::libdevice_math::RULE.example,
];

#[test]
fn each_check_is_in_a_phase_that_runs_its_kind() {
    for &(phase, check) in RULES.iter().flat_map(|rule| rule.checks) {
        let fits = match check {
            Check::Paste(_) => phase == Phase::Input,
            Check::Rewrite(_) => Phase::Input < phase && phase < Phase::Syntax,
            Check::Ir(_) => phase >= Phase::Syntax,
            Check::Ptx(_) | Check::Asm(_) | Check::PtxAndAsm(_) => phase > Phase::Input,
        };
        assert!(fits, "{check:?} in {phase:?}");
    }
}
