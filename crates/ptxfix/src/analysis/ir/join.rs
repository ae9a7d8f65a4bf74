//! Joins the tables of a later part of a module to those of the text above it.

use std::sync::LazyLock;

use ptxfix_syntax::ir::Parser;
use ptxfix_syntax::{Problem, Span};

use super::collect::Collector;
use super::module::{Asm, Function, Module, Site};
use super::symbol::{Declaration, Reference};
use super::types::Types;
use super::validity::Checker;
use crate::analysis::SymbolId;
use crate::analysis::parts::{self, Reader};
use crate::cores;

impl<'a> Module<'a> {
    pub fn read(text: &'a [u8]) -> Self {
        let module = Self::read_in(text, cores::parts_for(text));
        let has_settings = module.triple.is_some() || module.data_layout.is_some();
        let is_fragment =
            !has_settings && module.flaws.iter().any(|flaw| flaw.error.problem == Problem::OutsideFunction);
        Self { is_fragment, ..module }
    }

    fn read_in(text: &'a [u8], count: usize) -> Self {
        let at_top = LazyLock::new(|| Types::at_top_of(text));
        let start = |stretch: Span| {
            let types = if stretch.start() > 0 { at_top.clone() } else { Types::default() };
            Part {
                types_above: types.clone(),
                checker: Checker::new(text, types),
                parser: Parser::starting_at(&text[..stretch.end()], stretch.start()),
                collector: Collector::new(text),
            }
        };
        let Part { collector: Collector { mut module, .. }, checker, .. } = parts::read(text, count, start);
        checker.finish(&mut module);
        module
    }
}

struct Part<'a> {
    parser: Parser<'a>,
    collector: Collector<'a>,
    checker: Checker<'a>,
    /// The named types that it knew at its start.
    types_above: Types,
}

impl Part<'_> {
    /// Tells whether there was a statement left. It is not inlined for the sake of [`Reader::read_to`].
    #[inline(never)]
    fn read_statement(&mut self) -> bool {
        let Some(statement) = &mut self.parser.next() else { return false };
        self.collector.statement(statement);
        self.checker.statement(statement, self.parser.details());
        self.parser.recycle(statement);
        true
    }
}

impl Reader for Part<'_> {
    fn read_to(&mut self, end: usize) -> bool {
        while self.parser.offset() < end && self.read_statement() {}
        self.parser.offset() == end && self.collector.function.is_none()
    }

    fn is_tainted(&self) -> bool {
        !self.collector.module.flaws.is_empty()
    }

    fn join(&mut self, later: Self, end: usize) {
        let knew_the_types = later.types_above == self.checker.types;
        let (own, checker, later) = (&self.collector.module, later.checker, later.collector.module);
        let is_declared_here =
            |name| own.by_name.get(name).is_some_and(|&id| own.symbols[id].declaration.is_some());
        if knew_the_types && !later.declarations().any(|(symbol, _)| is_declared_here(&symbol.name)) {
            self.parser = Parser::starting_at(later.text, end);
            self.collector.module.append(later);
            self.checker.append(checker);
        }
    }
}

impl<'a> Module<'a> {
    fn append(&mut self, later: Self) {
        let functions = self.functions.len();
        let in_function = |function: Option<u32>| function.map(|index| index + functions as u32);
        let mut ids: Vec<SymbolId> = Vec::with_capacity(later.symbols.len());
        for symbol in later.symbols {
            let id = *ids.push_mut(self.intern(symbol.name));
            let own = &mut self.symbols[id];
            if let Some(declaration) = symbol.declaration {
                own.declaration = Some(Declaration {
                    body: declaration.body.map(|index| index + functions),
                    ..declaration
                });
            }
            own.references.extend(
                symbol
                    .references
                    .iter()
                    .map(|&found| Reference { function: in_function(found.function), ..found }),
            );
            own.is_kernel |= symbol.is_kernel;
            symbol.called_as.iter().for_each(|call| own.note_call(&call.result, call.parameters.iter()));
        }
        self.functions
            .extend(later.functions.into_iter().map(|found| Function { symbol: ids[found.symbol], ..found }));
        for (opcode, indexes) in later.by_opcode {
            let above = self.sites.len() as u32;
            self.by_opcode.entry(opcode).or_default().extend(indexes.iter().map(|index| index + above));
        }
        self.sites.extend(
            later.sites.into_iter().map(|found| Site { function: in_function(found.function), ..found }),
        );
        self.inline_asm.extend(
            later.inline_asm.into_iter().map(|found| Asm { function: in_function(found.function), ..found }),
        );
        later
            .comdats
            .into_iter()
            .for_each(|(name, places)| self.comdats.entry(name).or_default().extend(places));
        self.module_asm.extend(later.module_asm);
        self.attribute_groups.extend(later.attribute_groups);
        self.triple = later.triple.or(self.triple);
        self.data_layout = later.data_layout.or(self.data_layout);
        self.has_opaque_pointers |= later.has_opaque_pointers;
        self.has_wide_floats |= later.has_wide_floats;
        self.has_huge_integers |= later.has_huge_integers;
        self.has_line_directives |= later.has_line_directives;
        self.has_full_debug_info |= later.has_full_debug_info;
        self.is_by_clang |= later.is_by_clang;
        self.has_nvvm_version |= later.has_nvvm_version;
        self.has_opencl_marks |= later.has_opencl_marks;
        self.has_debug_info |= later.has_debug_info;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tables(module: &Module<'_>) -> Vec<String> {
        let mut rows = vec![format!(
            "{:?}",
            (module.flaws.len(), module.has_opaque_pointers, module.attribute_groups.len())
        )];
        for symbol in &module.symbols {
            let references =
                Vec::from_iter(symbol.references.iter().map(|found| (found.span, found.function)));
            let body = symbol.declaration.as_ref().map(|found| (found.span, found.body));
            rows.push(format!("{:?}", (&symbol.name, symbol.is_kernel, body, references)));
        }
        rows.extend(module.functions.iter().map(|found| found.symbol.to_string()));
        rows.extend(module.sites.iter().map(|found| format!("{:?}", (found.opcode, found.function))));
        rows.extend(module.sites_of(&["ret", "store"]).map(|found| found.statement.to_string()));
        rows.extend(module.inline_asm.iter().map(|found| format!("{:?}", (found.text, found.function))));
        rows.extend(module.validity.defects.iter().map(|found| format!("{:?}", (found.at, &found.message))));
        rows
    }

    #[test]
    fn the_tables_do_not_depend_on_the_number_of_parts() {
        let function = |name: &str, body: &str| {
            format!(
                "define void @{name}() {{\n  call void @last()\n  call void asm \"\", \"\"()\n  {body}\n  ret void\n}}\n"
            )
        };
        let end = "attributes #0 = { nounwind }\n!0 = !{ptr @one, !\"kernel\", i32 1}\n";
        for (name, body) in [
            ("three", "store i8 0, ptr @g"),
            ("one", ""),
            ("three", "store i8 %none, ptr addrspace(1) @g, !dbg !7"),
            ("three", "store"),
            ("three", "%m = extractvalue %T undef, 1"),
            ("three", "call void asm \"\n}\n\", \"\"()"),
        ] {
            let text = [
                "%T = type { i8 }\n@g = global i8 0\n",
                if body.contains("%T") { "%T = type { i8, i8 }\n" } else { "" },
                &function("one", ""),
                &function("two", ""),
                &function(name, body),
                &function("last", ""),
                end,
            ]
            .concat();
            let read = |count| tables(&Module::read_in(text.as_bytes(), count));
            (2..8).for_each(|count| assert_eq!(read(count), read(1), "{count} parts of\n{text}"));
        }
    }
}
