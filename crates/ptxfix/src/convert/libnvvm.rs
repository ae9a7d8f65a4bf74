//! What libNVVM asks beyond the syntax of its release.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Details, Function, Global, Instruction, Owner, Statement, StatementKind, Type};

use super::constants::Place;
use super::helper::copy;
use super::outline::Outline;
use super::pointers::BYTE;
use super::statements::Converter;
use super::tally::{Subject, Tally};
use super::{LIBNVVM, annotations};
use crate::analysis::ir::nodes_of_tuple;
use crate::target::TRIPLE;
use crate::target::dialects::Form;

const DATA_LAYOUT: &str = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-\
    v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";
const IGNORED: &str = "dropped, since it has no effect on a GPU";

/// The lines to put at the top.
pub(super) fn missing_settings<'a>(outline: &Outline<'a>, tally: &mut Tally<'a>) -> String {
    let settings = [
        (outline.data_layout, "a module without a data layout", "datalayout", DATA_LAYOUT),
        (outline.triple, "a module without a triple", "triple", TRIPLE),
    ];
    let is_wanted = outline.goal.reader.is_libnvvm && outline.cx.runs(LIBNVVM);
    let mut lines = String::new();
    for (_, described, name, value) in settings.into_iter().filter(|(own, ..)| is_wanted && own.is_none()) {
        tally.add(
            LIBNVVM,
            Subject::Described(described),
            Span::at(outline.first_statement),
            Ok("now has its own"),
        );
        lines += &format!("target {name} = \"{value}\"\n");
    }
    lines
}

impl Converter<'_> {
    fn libnvvm_lacks(&mut self, described: &'static str, at: Span, help: Result<&'static str, &'static str>) {
        self.part.tally.add(LIBNVVM, Subject::Described(described), at, help);
    }

    pub(super) fn for_libnvvm(&mut self, statement: &Statement) {
        let text = self.text;
        match &statement.kind {
            StatementKind::Triple(triple) if triple.of(text).starts_with(b"nvptx-") => {
                self.libnvvm_lacks("32-bit addresses", *triple, Err("compile the source for nvptx64"))
            }
            StatementKind::Triple(triple) if triple.of(text) != TRIPLE.as_bytes() => {
                self.libnvvm_lacks("this triple", *triple, Ok("now its own"));
                self.draft.replace(*triple, TRIPLE);
            }
            StatementKind::DataLayout(layout) if layout.of(text) != DATA_LAYOUT.as_bytes() => {
                self.data_layout(*layout)
            }
            StatementKind::Global(global) => self.variable_for_libnvvm(statement.span, global),
            StatementKind::Metadata(parts) => {
                self.version(statement.span, parts);
                self.loop_locations(statement.span, parts);
            }
            _ => {}
        }
        if !matches!(statement.kind, StatementKind::Metadata(_) | StatementKind::TypeDefinition(_)) {
            self.float_types(statement.span);
        }
    }

    /// libNVVM crashes on the places of some variables of rustc's. It is trusted only with text that it might have read.
    pub(super) fn drops_variable(&mut self, word: Span) -> bool {
        let spelled = word.of(self.text);
        let is_dropped = self.is_for_libnvvm()
            && (spelled.starts_with(b"#") || self.outline.is_rust && spelled.starts_with(b"@llvm.dbg."));
        if is_dropped {
            self.libnvvm_lacks(
                "the place of a variable for the debugger",
                word,
                Ok("dropped, and the lines stay"),
            );
        }
        is_dropped
    }

    fn data_layout(&mut self, layout: Span) {
        let mut parts = layout.of(self.text).split(|&byte| byte == b'-');
        if parts.any(|part| {
            matches!(part, [b'p', b':', b'3', b'2', ..] | [b'p', b'0'..=b'5', b':', b'3', b'2', ..] | b"E")
        }) {
            let advice =
                "its own has 64-bit pointers only, so fields could move; compile without short pointers";
            return self.libnvvm_lacks("this data layout", layout, Err(advice));
        }
        self.libnvvm_lacks("this data layout", layout, Ok("now its own, which lays data out alike"));
        self.draft.replace(layout, DATA_LAYOUT);
    }

    /// Version 1 is the same language, and CUDA 12 refuses the number.
    fn version(&mut self, statement: Span, parts: &[Span]) {
        let (text, name) = (self.text, lex::token(self.text, statement.start()).span);
        if let [first, .., last] = parts
            && first.of(text) == b"i32 1"
            && let Some(own) = nodes_of_tuple(text, name).next()
            && self.outline.lists.iter().any(|&(list, nodes)| {
                list == b"nvvmir.version" && nodes_of_tuple(text, nodes).any(|node| node == own)
            })
        {
            self.libnvvm_lacks("NVVM IR of version 1", *first, Ok("now 2.0"));
            self.draft.replace(first.to(*last), annotations::VERSION.trim_matches(['!', '{', '}']));
        }
    }

    /// Release 7 leaves these as they are when it inlines a loop, and then refuses its own result.
    fn loop_locations(&mut self, statement: Span, parts: &[Span]) {
        let (text, name) = (self.text, lex::token(self.text, statement.start()).span);
        // A loop's node starts with itself.
        let Some((_, others)) = parts
            .split_first()
            .filter(|(first, _)| self.reader.release == 7 && first.of(text) == name.of(text))
        else {
            return;
        };
        for &part in others {
            let node = nodes_of_tuple(text, part).next().and_then(|number| self.outline.nodes.get(&number));
            if node.is_some_and(|node| memchr::memmem::find(node.of(text), b"!DILocation(").is_some()) {
                self.libnvvm_lacks(
                    "a location in a loop's metadata",
                    part,
                    Ok("dropped, and the lines of its instructions stay"),
                );
                self.draft.remove_item(part);
            }
        }
    }

    fn float_types(&mut self, statement: Span) {
        let spelled = statement.of(self.text);
        if memchr::memmem::find(spelled, b"fp").or_else(|| memchr::memmem::find(spelled, b"bfloat")).is_none()
        {
            return;
        }
        for word in lex::tokens(self.text, statement).map(|token| token.span) {
            match word.of(self.text) {
                b"bfloat" => {
                    self.refuses(Form::BFLOAT, word, "it has that from sm_100 on; keep the bits in an `i16`")
                }
                name @ (b"fp128" | b"x86_fp80" | b"ppc_fp128") => {
                    self.part.tally.add(LIBNVVM, Subject::Word(name), word, Err("use `double`"))
                }
                _ => {}
            }
        }
    }

    fn weak_extern(&mut self, linkage: Option<Span>, replacement: &str) {
        if let Some(word) = linkage.filter(|word| word.of(self.text) == b"extern_weak") {
            self.changed(
                LIBNVVM,
                word,
                "now a plain extern, since a GPU has no linker that would leave it null",
            );
            if replacement.is_empty() {
                self.draft.remove(word)
            } else {
                self.draft.replace(word, replacement)
            }
        }
    }

    /// Drops each `section "name"` in a stretch, and each `align 4` if asked.
    fn placements(&mut self, stretch: Span, with_alignment: bool) {
        let text = self.text;
        for word in
            lex::tokens(text, stretch).filter(|token| token.kind == Kind::Word).map(|token| token.span)
        {
            let value = lex::token(text, word.end()).span;
            if word.of(text) == b"section" && value.of(text) != b"\"llvm.metadata\""
                || with_alignment && word.of(text) == b"align"
            {
                self.changed(LIBNVVM, word, IGNORED);
                self.draft.remove_item(word.to(value));
            }
        }
    }

    fn variable_for_libnvvm(&mut self, statement: Span, global: &Global) {
        self.weak_extern(global.linkage, "external");
        let value = global.value.as_ref().map(|value| value.span);
        self.placements(Span::new(value.unwrap_or(global.type_span).end(), statement.end()), false);
        match (global.address_space, value) {
            // llc drops it too.
            (3, Some(value))
                if matches!(
                    value.of(self.text),
                    b"zeroinitializer" | b"0" | b"0.0" | b"0.000000e+00" | b"null"
                ) =>
            {
                self.libnvvm_lacks(
                    "a zero in shared memory",
                    value,
                    Ok("now `undef`, since shared memory starts undefined"),
                );
                self.draft.replace(value, "undef");
            }
            (3, Some(value)) if !matches!(value.of(self.text), b"undef" | b"poison") => self.libnvvm_lacks(
                "an initializer in shared memory",
                value,
                Err("write `undef`, and store the value in the kernel"),
            ),
            (0 | 1 | 3 | 4, _) => {}
            _ => self.libnvvm_lacks(
                "a variable in this address space",
                global.name,
                Err("use global, shared or constant memory"),
            ),
        }
    }

    pub(super) fn header_for_libnvvm(&mut self, statement: &Statement, header: &Function, details: &Details) {
        let text = self.text;
        self.weak_extern(header.linkage, "");
        let of_parameters = statement.attributes.iter().filter(|found| found.owner != Owner::Whole);
        let last = of_parameters.map(|found| found.span).fold(header.name, Span::max);
        self.placements(Span::new(last.end(), statement.span.end()), true);
        for operand in &details.operands {
            if let Some(rest) =
                text[..operand.type_span.start()].trim_ascii_end().strip_suffix(b"personality")
            {
                self.libnvvm_lacks("a `personality`", operand.value.span, Ok(IGNORED));
                self.draft.remove(Span::new(rest.len(), operand.value.span.end()));
            }
        }
    }

    /// Nothing unwinds on a GPU. The edge to a landing pad stays, so that its phis still fit.
    pub(super) fn instruction_for_libnvvm(&mut self, instruction: &Instruction, details: &Details) {
        const NO_UNWINDING: &str = "now plain code, since nothing unwinds on a GPU";
        let (text, at) = (self.text, instruction.opcode);
        match (at.of(text), &instruction.of, &instruction.operands[..], &details.operands[..]) {
            (b"invoke", _, _, [.., normal, unwind]) => {
                let to = text[..normal.type_span.start()].trim_ascii_end().len() - "to".len();
                let [normal, unwind] = [normal, unwind].map(|label| lex::spelled(label.value.span.of(text)));
                self.changed(LIBNVVM, at, NO_UNWINDING);
                self.draft.replace(at, "call");
                self.draft.replace(Span::new(text[..to].trim_ascii_end().len(), instruction.body.end()), "");
                self.draft.after.push(format!("br i1 true, label {normal}, label {unwind}"));
                let weights = details.attachments.iter().filter(|(name, _)| name.of(text) == b"!prof");
                weights.for_each(|&(_, whole)| self.draft.remove_item(whole));
            }
            (b"landingpad", Some(of), ..) => {
                let of = self.outline.goal.spelled(of);
                self.changed(LIBNVVM, at, NO_UNWINDING);
                self.draft.replace(instruction.body, copy(&format!("{of} undef")));
            }
            (b"resume", ..) => {
                self.changed(LIBNVVM, at, NO_UNWINDING);
                self.draft.replace(instruction.body, "unreachable");
            }
            (b"addrspacecast", Some(Type::Pointer { space: 1.., .. }), [from], _)
                if matches!(from.of, Type::Pointer { space: 1.., .. }) =>
            {
                let generic = self.outline.goal.pointer(0, BYTE);
                let operand = from.type_span.to(from.value.span);
                let value = self.draft.take(operand);
                let value = self.emit(Place::Instruction, format!("addrspacecast {value} to {generic}"));
                self.libnvvm_lacks(
                    "a cast between two specific address spaces",
                    at,
                    Ok("now goes through the generic one"),
                );
                self.draft.replace(operand, format!("{generic} {value}"));
            }
            (name @ (b"fence" | b"indirectbr" | b"callbr" | b"catchswitch" | b"cleanuppad"), ..) => {
                self.part.tally.add(LIBNVVM, Subject::Word(name), at, Err("do without it"))
            }
            _ => {}
        }
    }
}
