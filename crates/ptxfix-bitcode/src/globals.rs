//! Spells variables, aliases and the headers of functions.

use crate::bitstream::Record;
use crate::error::{Error, Result, entry, word};
use crate::flags;
use crate::module::{Global, GlobalKind, Module};
use crate::scope::Scope;
use crate::spelling::{list, quoted, when, words_of_mask};
use crate::types::{Type, TypeId, with_dots};

/// Where the record of one kind of global has the operands that several kinds have. `ABSENT` is past any record's end.
struct Layout {
    linkage: usize,
    visibility: usize,
    dll_storage: usize,
    thread_local: usize,
    unnamed_address: usize,
    is_dso_local: usize,
    partition: usize,
}

const ABSENT: usize = usize::MAX;

impl Layout {
    fn of(kind: GlobalKind) -> Self {
        let [visibility, dll_storage, thread_local, unnamed_address, is_dso_local, partition] = match kind {
            GlobalKind::Variable => [6, 10, 7, 8, 13, 14],
            GlobalKind::Function => [7, 11, ABSENT, 9, 15, 17],
            GlobalKind::Alias => [4, 5, 6, 7, 8, 9],
            GlobalKind::Ifunc => [4, ABSENT, ABSENT, ABSENT, 5, 6],
        };
        Self { linkage: 3, visibility, dll_storage, thread_local, unnamed_address, is_dso_local, partition }
    }
}

/// The address space that a global is in.
fn space(global: &Global) -> u64 {
    match global.kind {
        GlobalKind::Variable => global.record.optional(1) >> 2,
        GlobalKind::Function => global.record.optional(16),
        GlobalKind::Alias | GlobalKind::Ifunc => global.record.optional(1),
    }
}

/// The type of a global as a value, which is a pointer.
pub(crate) fn type_of(module: &Module, global: &Global) -> Result<TypeId> {
    module.types.pointer_to(global.record.get(0)?, space(global))
}

/// The linkage and the words that follow it in every kind of global.
fn linkage_and_visibility(global: &Global) -> Result<String> {
    // Several codes are those of linkages that LLVM has since merged.
    const LINKAGES: &[&str] = &[
        "",
        " weak",
        " appending",
        " internal",
        " linkonce",
        "",
        "",
        " extern_weak",
        " common",
        " private",
        " weak_odr",
        " linkonce_odr",
        " available_externally",
        " private",
        " private",
        "",
        " weak",
        " weak_odr",
        " linkonce",
        " linkonce_odr",
    ];
    const THREAD_MODELS: &[&str] = &[
        "",
        " thread_local",
        " thread_local(localdynamic)",
        " thread_local(initialexec)",
        " thread_local(localexec)",
    ];
    let (record, layout) = (&global.record, Layout::of(global.kind));
    let linkage = word(LINKAGES, "linkage", record.get(layout.linkage)?)?;
    let visibility = word(&["", " hidden", " protected"], "visibility", record.optional(layout.visibility))?;
    let is_implied =
        matches!(linkage, " internal" | " private") || !visibility.is_empty() && linkage != " extern_weak";
    let is_external_variable =
        global.kind == GlobalKind::Variable && linkage.is_empty() && record.optional(2) == 0;
    let words = [
        when(is_external_variable, " external"),
        linkage,
        when(record.optional(layout.is_dso_local) != 0 && !is_implied, " dso_local"),
        visibility,
        word(&["", " dllimport", " dllexport"], "storage class", record.optional(layout.dll_storage))?,
        word(THREAD_MODELS, "thread model", record.optional(layout.thread_local))?,
    ];
    Ok(words.concat())
}

fn unnamed_address(global: &Global) -> Result<&'static str> {
    let code = global.record.optional(Layout::of(global.kind).unnamed_address);
    word(&["", " unnamed_addr", " local_unnamed_addr"], "kind of `unnamed_addr`", code)
}

fn partition(module: &Module, global: &Global, separator: &str) -> Result<String> {
    Ok(match module.string(global.record.from(Layout::of(global.kind).partition))? {
        [] => String::new(),
        name => format!("{separator}partition {}", quoted(name)),
    })
}

fn section(module: &Module, index: u64, separator: &str) -> Result<String> {
    let name = module.optional_string(&module.sections, index)?;
    Ok(name.map(|name| format!("{separator}section {name}")).unwrap_or_default())
}

/// The comdat of a global, by an index that counts from 1. It is not named if it has the global's name.
fn comdat(module: &Module, global: &Global, index: u64, separator: &str) -> Result<String> {
    let Some(index) = index.checked_sub(1) else { return Ok(String::new()) };
    Ok(match module.budget.copy(&entry(&module.comdats, index)?.name)? {
        name if name[1..] == global.name[1..] => format!("{separator}comdat"),
        name => format!("{separator}comdat({name})"),
    })
}

pub(crate) fn variable(scope: &Scope, global: &Global, attachments: &[u64]) -> Result<String> {
    const SANITIZERS: [(u64, &str); 4] = [
        (1, ", no_sanitize_address"),
        (2, ", no_sanitize_hwaddress"),
        (4, ", sanitize_memtag"),
        (8, ", sanitize_address_dyninit"),
    ];
    const CODE_MODELS: &[&str] = &["", "tiny", "small", "kernel", "medium", "large"];
    let (module, record) = (scope.module, &global.record);
    let is_constant = record.get(1)? & 1 != 0;
    let code_model = word(CODE_MODELS, "code model", record.optional(17))?;
    let code_model = (!code_model.is_empty()).then(|| format!(", code_model \"{code_model}\""));
    let parts: [&str; _] = [
        &global.name,
        " =",
        &linkage_and_visibility(global)?,
        unnamed_address(global)?,
        &flags::address_space(space(global), 0),
        when(record.optional(9) != 0, " externally_initialized"),
        if is_constant { " constant " } else { " global " },
        module.types.text(record.get(0)?)?,
        &scope.optional_value(record.get(2)?)?.map(|value| format!(" {}", value.text)).unwrap_or_default(),
        &section(module, record.get(5)?, ", ")?,
        &partition(module, global, ", ")?,
        &code_model.unwrap_or_default(),
        &words_of_mask(record.optional(16), SANITIZERS).0.concat(),
        &comdat(module, global, record.optional(11), ", ")?,
        &flags::alignment(", ", record.get(4)?)?,
        &scope.attachments(", ", attachments)?,
        &module.attributes.of_function(record.optional(12))?,
        "\n",
    ];
    Ok(parts.concat())
}

/// An alias or an ifunc.
pub(crate) fn alias(scope: &Scope, global: &Global, attachments: &[u64]) -> Result<String> {
    let (module, target) = (scope.module, scope.value(global.record.get(2)?)?);
    // LLVM's parser takes these four expressions only without a type before them.
    let is_bare = ["bitcast", "getelementptr", "addrspacecast", "inttoptr"]
        .iter()
        .any(|op| target.text.starts_with(op));
    Ok(format!(
        "{} ={}{} {} {}, {}{}{}\n",
        global.name,
        linkage_and_visibility(global)?,
        unnamed_address(global)?,
        if global.kind == GlobalKind::Alias { "alias" } else { "ifunc" },
        module.types.text(global.record.get(0)?)?,
        if is_bare { target.text.to_owned() } else { target.to_string() },
        partition(module, global, ", ")?,
        scope.attachments(", ", attachments)?,
    ))
}

/// The result, the parameters and whether it is variadic, of a function's type.
pub(crate) fn signature<'m>(module: &'m Module, ty: TypeId) -> Result<(TypeId, &'m [TypeId], bool)> {
    match module.types.get(ty)? {
        Type::Function { result, parameters, is_variadic } => Ok((*result, parameters, *is_variadic)),
        _ => Err(Error::Damaged("a function has a type that is no function's")),
    }
}

/// What stands between `define` or `declare` and the attachments. `names` are those of a definition's parameters.
pub(crate) fn function_header(scope: &Scope, global: &Global, names: &[&str]) -> Result<String> {
    let (module, record) = (scope.module, &global.record);
    let ((result, parameters, is_variadic), attributes) =
        (signature(module, record.get(0)?)?, record.get(4)?);
    let parameters = parameters.iter().enumerate().map(|(index, &ty)| {
        let name = names.get(index).copied().unwrap_or_default();
        let ty = module.attributes.parameter(attributes, index, ty, &module.types)?;
        Ok(format!("{ty}{}{name}", when(!name.is_empty(), " ")))
    });
    let collector = module.optional_string(&module.collectors, record.optional(8))?;
    let parts: [&str; _] = [
        &linkage_and_visibility(global)?,
        &flags::calling_convention(record.get(1)?),
        module.attributes.of_result(attributes)?,
        &format!(
            " {} {}({})",
            module.types.text(result)?,
            global.name,
            with_dots(list(parameters)?, is_variadic)
        ),
        unnamed_address(global)?,
        &flags::address_space(space(global), module.header.program_space),
        &module.attributes.of_function(attributes)?,
        &section(module, record.get(6)?, " ")?,
        &partition(module, global, " ")?,
        &comdat(module, global, record.optional(12), " ")?,
        &flags::alignment(" ", record.get(5)?)?,
        &collector.map(|name| format!(" gc {name}")).unwrap_or_default(),
        &attached_constants(scope, record)?,
    ];
    Ok(parts.concat())
}

fn attached_constants(scope: &Scope, function: &Record) -> Result<String> {
    let spelled = |(keyword, index): (&str, usize)| {
        let value = scope.optional_value(function.optional(index))?;
        Ok(value.map(|value| format!(" {keyword} {value}")).unwrap_or_default())
    };
    [("prefix", 13), ("prologue", 10), ("personality", 14)].into_iter().map(spelled).collect()
}
