//! The words of LLVM IR 7 to 22, by the place that they stand in.

/// How an instruction's operands are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `type a, b`
    Binary,
    /// `predicate type a, b`
    Comparison,
    /// `type a to type`
    Cast,
    /// So many of `type a`, with commas between.
    Operands(u8),
    /// As many, and then numbers.
    Indexed(u8),
    Call,
    /// A form of its own.
    Special,
}

pub fn opcode(word: &[u8]) -> Option<Form> {
    Some(match word {
        b"add" | b"fadd" | b"sub" | b"fsub" | b"mul" | b"fmul" | b"udiv" | b"sdiv" | b"fdiv" | b"urem"
        | b"srem" | b"frem" | b"shl" | b"lshr" | b"ashr" | b"and" | b"or" | b"xor" => Form::Binary,
        b"icmp" | b"fcmp" => Form::Comparison,
        b"trunc" | b"zext" | b"sext" | b"fptrunc" | b"fpext" | b"uitofp" | b"sitofp" | b"fptoui"
        | b"fptosi" | b"inttoptr" | b"ptrtoint" | b"ptrtoaddr" | b"bitcast" | b"addrspacecast" => Form::Cast,
        b"unreachable" => Form::Operands(0),
        b"fneg" | b"freeze" | b"resume" => Form::Operands(1),
        b"extractelement" => Form::Operands(2),
        b"select" | b"insertelement" | b"shufflevector" => Form::Operands(3),
        b"extractvalue" => Form::Indexed(1),
        b"insertvalue" => Form::Indexed(2),
        b"call" | b"invoke" | b"callbr" => Form::Call,
        b"ret" | b"br" | b"switch" | b"indirectbr" | b"phi" | b"alloca" | b"load" | b"store" | b"fence"
        | b"cmpxchg" | b"atomicrmw" | b"getelementptr" | b"va_arg" | b"landingpad" | b"cleanupret"
        | b"catchret" | b"catchswitch" | b"catchpad" | b"cleanuppad" => Form::Special,
        _ => return None,
    })
}

/// What may stand between an opcode and its first type.
pub fn is_flag(word: &[u8]) -> bool {
    matches!(
        word,
        b"nuw"
            | b"nsw"
            | b"nusw"
            | b"exact"
            | b"disjoint"
            | b"inbounds"
            | b"nneg"
            | b"samesign"
            | b"fast"
            | b"nnan"
            | b"ninf"
            | b"nsz"
            | b"arcp"
            | b"contract"
            | b"reassoc"
            | b"afn"
            | b"atomic"
            | b"volatile"
            | b"weak"
            | b"inalloca"
            | b"swifterror"
    )
}

pub fn is_predicate(word: &[u8]) -> bool {
    matches!(
        word,
        b"eq"
            | b"ne"
            | b"slt"
            | b"sgt"
            | b"sle"
            | b"sge"
            | b"ult"
            | b"ugt"
            | b"ule"
            | b"uge"
            | b"oeq"
            | b"one"
            | b"olt"
            | b"ogt"
            | b"ole"
            | b"oge"
            | b"ord"
            | b"uno"
            | b"ueq"
            | b"une"
            | b"true"
            | b"false"
    )
}

pub fn is_atomic_operation(word: &[u8]) -> bool {
    matches!(
        word,
        b"xchg"
            | b"add"
            | b"sub"
            | b"and"
            | b"nand"
            | b"or"
            | b"xor"
            | b"max"
            | b"min"
            | b"umax"
            | b"umin"
            | b"fadd"
            | b"fsub"
            | b"fmax"
            | b"fmin"
            | b"fmaximum"
            | b"fminimum"
            | b"uinc_wrap"
            | b"udec_wrap"
            | b"usub_cond"
            | b"usub_sat"
    )
}

pub fn is_ordering(word: &[u8]) -> bool {
    matches!(word, b"unordered" | b"monotonic" | b"acquire" | b"release" | b"acq_rel" | b"seq_cst")
}

pub fn is_linkage(word: &[u8]) -> bool {
    matches!(
        word,
        b"private"
            | b"internal"
            | b"available_externally"
            | b"linkonce"
            | b"linkonce_odr"
            | b"weak"
            | b"weak_odr"
            | b"common"
            | b"appending"
            | b"extern_weak"
            | b"external"
    )
}

/// Preemption, visibility and storage class.
pub fn is_visibility(word: &[u8]) -> bool {
    matches!(
        word,
        b"dso_local"
            | b"dso_preemptable"
            | b"default"
            | b"hidden"
            | b"protected"
            | b"dllimport"
            | b"dllexport"
    )
}

pub fn is_convention(word: &[u8]) -> bool {
    let targets: [&[u8]; 2] = [b"amdgpu_", b"aarch64_"];
    matches!(word, b"ptx_kernel" | b"ptx_device" | b"spir_kernel" | b"spir_func")
        || word.ends_with(b"cc")
        || targets.iter().any(|target| word.starts_with(target))
}

/// Whether an attribute of this name exists.
pub fn is_attribute(word: &[u8]) -> bool {
    word.starts_with(b"sanitize_")
        || matches!(
            word,
            b"align"
                | b"alignstack"
                | b"allocalign"
                | b"allockind"
                | b"allocptr"
                | b"allocsize"
                | b"alwaysinline"
                | b"argmemonly"
                | b"builtin"
                | b"byref"
                | b"byval"
                | b"captures"
                | b"cold"
                | b"convergent"
                | b"coro_elide_safe"
                | b"coro_only_destroy_when_complete"
                | b"dead_on_return"
                | b"dead_on_unwind"
                | b"dereferenceable"
                | b"dereferenceable_or_null"
                | b"disable_sanitizer_instrumentation"
                | b"elementtype"
                | b"fn_ret_thunk_extern"
                | b"hot"
                | b"hybrid_patchable"
                | b"immarg"
                | b"inaccessiblemem_or_argmemonly"
                | b"inaccessiblememonly"
                | b"inalloca"
                | b"initializes"
                | b"inlinehint"
                | b"inreg"
                | b"jumptable"
                | b"memory"
                | b"minsize"
                | b"mustprogress"
                | b"naked"
                | b"nest"
                | b"noalias"
                | b"nobuiltin"
                | b"nocallback"
                | b"nocapture"
                | b"nocf_check"
                | b"nocreateundeforpoison"
                | b"nodivergencesource"
                | b"noduplicate"
                | b"noext"
                | b"nofpclass"
                | b"nofree"
                | b"noimplicitfloat"
                | b"noinline"
                | b"nomerge"
                | b"nonlazybind"
                | b"nonnull"
                | b"noprofile"
                | b"norecurse"
                | b"noredzone"
                | b"noreturn"
                | b"nosanitize_bounds"
                | b"nosanitize_coverage"
                | b"nosync"
                | b"noundef"
                | b"nounwind"
                | b"null_pointer_is_valid"
                | b"optdebug"
                | b"optforfuzzing"
                | b"optnone"
                | b"optsize"
                | b"preallocated"
                | b"presplitcoroutine"
                | b"range"
                | b"readnone"
                | b"readonly"
                | b"returned"
                | b"returns_twice"
                | b"safestack"
                | b"shadowcallstack"
                | b"signext"
                | b"skipprofile"
                | b"speculatable"
                | b"speculative_load_hardening"
                | b"sret"
                | b"ssp"
                | b"sspreq"
                | b"sspstrong"
                | b"strictfp"
                | b"swiftasync"
                | b"swifterror"
                | b"swiftself"
                | b"uwtable"
                | b"vscale_range"
                | b"willreturn"
                | b"writable"
                | b"writeonly"
                | b"zeroext"
        )
}

/// Whether an attribute's argument is the type that its pointer points to.
pub fn is_attribute_of_pointee(word: &[u8]) -> bool {
    matches!(word, b"byval" | b"sret" | b"byref" | b"inalloca" | b"preallocated" | b"elementtype")
}

pub fn is_constant(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"none" | b"undef" | b"poison" | b"zeroinitializer")
}

/// The types that are one word, and neither a number nor a pointer.
pub fn type_keyword(word: &[u8]) -> Option<&'static str> {
    ["label", "metadata", "token", "x86_mmx", "x86_amx"].into_iter().find(|known| known.as_bytes() == word)
}

pub fn starts_type(word: &[u8]) -> bool {
    super::Scalar::named(word).is_some()
        || matches!(word, b"void" | b"ptr" | b"target")
        || type_keyword(word).is_some()
}

/// Whether a statement outside a function can start with this word.
pub fn starts_entity(word: &[u8]) -> bool {
    matches!(
        word,
        b"define"
            | b"declare"
            | b"attributes"
            | b"target"
            | b"module"
            | b"source_filename"
            | b"deplibs"
            | b"uselistorder"
            | b"uselistorder_bb"
    )
}

pub fn starts_instruction(word: &[u8]) -> bool {
    opcode(word).is_some() || matches!(word, b"tail" | b"musttail" | b"notail")
}

/// Whether a word has a meaning of its own where an attribute or a flag could stand.
pub fn is_reserved(word: &[u8]) -> bool {
    starts_type(word)
        || is_constant(word)
        || starts_instruction(word)
        || starts_entity(word)
        || is_linkage(word)
        || is_flag(word)
        || matches!(
            word,
            b"asm"
                | b"c"
                | b"splat"
                | b"blockaddress"
                | b"dso_local_equivalent"
                | b"no_cfi"
                | b"ptrauth"
                | b"to"
                | b"unwind"
                | b"section"
                | b"partition"
                | b"comdat"
                | b"gc"
                | b"prefix"
                | b"prologue"
                | b"personality"
                | b"addrspace"
                | b"global"
                | b"constant"
                | b"alias"
                | b"ifunc"
        )
}
