//! Fills the tables from the statements.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{self, Attribute, Owner, Scalar, Statement, StatementKind, Type, ValueKind, lex};

use super::module::{
    Asm, Function, Module, Site, is_huge_integer, is_kernel_convention, is_odd_integer, is_wide_float,
};
use super::symbol::{Declaration, Kind, Linkage, Name, Reference, Role};
use crate::analysis::{Flaw, SymbolId};

pub(super) struct Collector<'a> {
    pub module: Module<'a>,
    /// The function whose body is being read.
    pub function: Option<u32>,
    /// Where the statement being read starts.
    statement: u32,
}

impl<'a> Collector<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { module: Module { text, ..Module::default() }, function: None, statement: 0 }
    }

    pub fn statement(&mut self, statement: &Statement) {
        let &Statement {
            span,
            ref kind,
            ref errors,
            ref globals,
            ref comdats,
            ref attributes,
            has_opaque_pointer,
        } = statement;
        let (text, module) = (self.module.text, &mut self.module);
        self.statement = span.start() as u32;
        module.flaws.extend(Flaw::all(errors, span, matches!(kind, StatementKind::Unread)));
        module.has_opaque_pointers |= has_opaque_pointer;
        for &comdat in comdats {
            module.comdats.entry(lex::decode(text, comdat)).or_default().push(comdat);
        }
        match kind {
            StatementKind::Instruction(instruction) => self.instruction(instruction, globals),
            StatementKind::Function(header) => self.function(span, header, globals, attributes),
            StatementKind::FunctionEnd => {
                if let Some(index) = self.function.take() {
                    let body = &mut module.functions[index as usize].body;
                    *body = body.to(span);
                }
            }
            StatementKind::TypeDefinition(Some(body)) => {
                module.has_wide_floats |= body.holds(&is_wide_float);
                module.has_huge_integers |= body.holds(&is_huge_integer);
            }
            StatementKind::Global(global) => self.global(span, global, globals),
            StatementKind::Metadata(parts) => self.metadata(span, parts, globals),
            StatementKind::Triple(triple) => module.triple = Some(*triple),
            StatementKind::DataLayout(layout) => module.data_layout = Some(*layout),
            StatementKind::ModuleAsm(text) => module.module_asm.push(*text),
            StatementKind::AttributeGroup(name) => {
                _ = module.attribute_groups.insert(name.of(text), attributes.clone())
            }
            StatementKind::UseListOrder => self.mention(globals, Role::UseListOrder),
            StatementKind::Unread => self.mention(globals, Role::Unread),
            StatementKind::TypeDefinition(None)
            | StatementKind::Label
            | StatementKind::DebugRecord(_)
            | StatementKind::Other => self.mention(globals, Role::Metadata),
        }
    }

    fn intern(&mut self, token: Span) -> SymbolId {
        self.module.intern(Name::of(self.module.text, token))
    }

    fn mention(&mut self, names: &[Span], role: Role) {
        for &span in names {
            let id = self.intern(span);
            let reference =
                Reference { span, role, function: self.function, statement: self.statement, is_copy: false };
            self.module.symbols[id].references.push(reference);
        }
    }

    fn declare(&mut self, declaration: Declaration) -> SymbolId {
        let id = self.intern(declaration.name);
        let known = &mut self.module.symbols[id].declaration;
        // LLVM refuses a second declaration. Both still get the same name, and a definition wins.
        let repeated = match known {
            Some(first) if first.is_definition || !declaration.is_definition => Some(declaration),
            _ => known.replace(declaration),
        };
        self.mention(repeated.map(|repeated| repeated.name).as_slice(), Role::Redeclaration);
        id
    }

    fn instruction(&mut self, instruction: &ir::Instruction, globals: &[Span]) {
        let callee = instruction.call.as_ref().map(|call| &call.callee);
        for &span in globals {
            self.mention(
                &[span],
                if callee.is_some_and(|callee| callee.span == span) { Role::Callee } else { Role::Operand },
            );
        }
        if let Some(&ValueKind::Asm { text, constraints }) = callee.map(|callee| &callee.kind) {
            let arguments = instruction.operands.iter().map(|operand| operand.value.span).collect();
            self.module.inline_asm.push(Asm { text, constraints, arguments, function: self.function });
        }
        if let Some(index) = self.function {
            let function = &mut self.module.functions[index as usize];
            function.has_alloca |= instruction.opcode.of(self.module.text) == b"alloca";
            function.has_indirect_call |=
                callee.is_some_and(|callee| matches!(callee.kind, ValueKind::Local));
        }
        self.call(instruction);
        let is_wide =
            instruction.types().any(|of| matches!(of, Type::Value(scalar, _) if scalar.bits() > 64));
        let is_boolean = |first: &ir::Operand| matches!(first.of, Type::Value(Scalar::Int(1), _));
        self.module.has_wide_floats |= is_wide && instruction.types().any(is_wide_float);
        self.module.has_huge_integers |= instruction.of.as_ref().is_some_and(|of| of.holds(&is_huge_integer));
        let (opcode, index) = (instruction.opcode.of(self.module.text), self.module.sites.len() as u32);
        self.module.by_opcode.entry(opcode).or_default().push(index);
        self.module.sites.push(Site {
            statement: self.statement,
            opcode: instruction.opcode,
            function: self.function,
            has_modifiers: !instruction.modifiers.is_empty(),
            is_wide,
            is_odd: instruction.types().any(is_odd_integer)
                || instruction.operands.first().is_some_and(is_boolean),
        });
    }

    fn call(&mut self, instruction: &ir::Instruction) {
        let (Some(call), Some(result)) = (&instruction.call, &instruction.of) else { return };
        let is_intrinsic = call.callee.span.of(self.module.text).starts_with(b"@llvm.");
        if matches!(call.callee.kind, ValueKind::Global) && !is_intrinsic {
            let id = self.intern(call.callee.span);
            let symbol = &mut self.module.symbols[id];
            match call.is_variadic {
                true => symbol.note_call(result, [Type::VARIADIC].iter()),
                false => symbol.note_call(result, instruction.operands.iter().map(|operand| &operand.of)),
            }
        }
    }

    fn function(&mut self, span: Span, header: &ir::Function, globals: &[Span], attributes: &[Attribute]) {
        let text = self.module.text;
        self.function = None;
        let body = header.has_body.then_some(self.module.functions.len());
        let keyword = lex::token(text, span.start()).span;
        let declaration = declaration(text, Kind::Function, span, header.name, keyword, header.linkage);
        let symbol = self.declare(Declaration { is_definition: header.has_body, body, ..declaration });
        self.mention(globals, Role::Mention);
        let convention = header.convention.map_or(&[][..], |span| span.of(text));
        self.module.has_opencl_marks |= convention.starts_with(b"spir_");
        self.module.symbols[symbol].is_kernel |= is_kernel_convention(convention);
        self.module.has_wide_floats |= header.signature.types().any(|of| of.holds(&is_wide_float));
        if header.has_body {
            self.function = body.map(|index| index as u32);
            self.module.functions.push(Function {
                symbol,
                parameters: header.signature.parameters.len() as u32,
                returns_value: header.signature.result != Type::Void,
                spir_kernel: header.convention.filter(|_| convention == b"spir_kernel"),
                attributes: attributes.iter().filter(|found| found.owner == Owner::Whole).copied().collect(),
                has_alloca: false,
                has_indirect_call: false,
                has_odd_signature: header.signature.types().any(|of| {
                    of.holds(&is_odd_integer) || matches!(of, Type::Struct(members) if members.is_empty())
                }),
                body: Span::at(span.end()),
            });
        }
    }

    fn global(&mut self, span: Span, global: &ir::Global, globals: &[Span]) {
        let text = self.module.text;
        self.function = None;
        self.module.has_wide_floats |= global.of.holds(&is_wide_float);
        let is_list = matches!(
            global.name.of(text),
            b"@llvm.used" | b"@llvm.compiler.used" | b"@llvm.global.annotations"
        );
        self.mention(globals, if is_list { Role::Mention } else { Role::Initializer });
        let kind =
            if matches!(global.keyword.of(text), b"alias" | b"ifunc") { Kind::Alias } else { Kind::Variable };
        self.declare(Declaration {
            is_definition: global.value.is_some(),
            is_thread_local: global.is_thread_local,
            address_space: global.address_space,
            is_metadata: global.section.is_some_and(|section| section.of(text) == b"llvm.metadata"),
            section: global.section,
            has_debug_info: global.has_debug_info,
            has_odd_type: is_odd_integer(&global.of),
            value: global.value.as_ref().map(|value| value.span),
            ..declaration(text, kind, span, global.name, global.keyword, global.linkage)
        });
    }

    fn metadata(&mut self, statement: Span, parts: &[Span], globals: &[Span]) {
        let text = self.module.text;
        self.module.has_opencl_marks |= statement.of(text).starts_with(b"!opencl.");
        self.module.has_nvvm_version |= statement.of(text).starts_with(b"!nvvmir.version");
        self.module.is_by_clang |=
            matches!(parts, [only] if memchr::memmem::find(only.of(text), b"clang version").is_some());
        self.module.has_debug_info |=
            parts.iter().any(|part| matches!(part.of(text), b"FullDebug" | b"LineTablesOnly"));
        self.module.has_line_directives |= parts.iter().any(|part| part.of(text) == b"DebugDirectivesOnly");
        self.module.has_full_debug_info |= parts.iter().any(|part| part.of(text) == b"FullDebug");
        // `!{ptr @k, !"kernel", i32 1}` in `nvvm.annotations`.
        let marks_kernel =
            |pair: &[Span]| pair[0].of(text) == b"!\"kernel\"" && !pair[1].of(text).ends_with(b" 0");
        if let Some(&subject) = globals.first().filter(|_| parts.windows(2).any(marks_kernel)) {
            let id = self.intern(subject);
            self.module.symbols[id].is_kernel = true;
        }
        self.mention(globals, Role::Metadata);
    }
}

fn declaration(
    text: &[u8],
    kind: Kind,
    span: Span,
    name: Span,
    keyword: Span,
    word: Option<Span>,
) -> Declaration {
    let linkage = match word.map_or(&[][..], |word| word.of(text)) {
        b"private" | b"internal" => Linkage::Local,
        b"linkonce" | b"linkonce_odr" => Linkage::LinkOnce,
        b"weak" | b"weak_odr" | b"common" => Linkage::Weak,
        b"available_externally" => Linkage::AvailableExternally,
        _ => Linkage::External,
    };
    Declaration {
        kind,
        linkage,
        is_definition: false,
        name,
        span,
        body: None,
        keyword,
        linkage_word: word.filter(|_| linkage != Linkage::External),
        value: None,
        is_thread_local: false,
        address_space: 0,
        is_metadata: false,
        section: None,
        has_debug_info: false,
        has_odd_type: false,
    }
}
