//! Presents an IR module's inline asm as one PTX text, and carries findings on that text back.
//!
//! Each function becomes a `.func` that holds its asm strings between llc's marker comments. The
//! PTX scanner and the PTX rules then work on it unchanged.

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lex::{self, Lexer, Token};
use super::module::{Asm, Kind, Module, SymbolId};
use super::rename::names_from_llc;
use crate::edit::{self, Edit};
use crate::error::Error;
use crate::findings::Findings;
use crate::ptx::{self, Space};
use crate::span::Span;

/// Starts what stands in for `$0`. Alone, that reads as a number. Glued to a name, it is part of it.
const OPERAND: &str = "0x0FEEDFACE";
/// Starts what stands in for `${:uid}`, which llc makes a number of its own in each asm.
const UID: &str = "0x0CAFEF00D";
const COPY_DIGITS: usize = 8;

/// How the asm strings mention an IR symbol.
#[derive(Default)]
pub(crate) struct Mentions {
    pub count: usize,
    /// The name by which they do, where that is the one that llc gives it.
    pub llc_name: Option<Vec<u8>>,
    /// They spell its name as the IR does, which llc's own renaming does not follow.
    pub is_spelled_out: bool,
    /// One mention could also mean something else.
    pub is_uncertain: bool,
    /// `module asm` defines it.
    pub is_defined: bool,
}

pub(crate) struct AsmText<'m, 'a> {
    pub ir: &'m Module<'a>,
    text: Vec<u8>,
    /// For each byte of `text` and for its end, the offset in the IR.
    origins: Vec<u32>,
    /// Where `module asm` ends in `text`. llc copies it as it is, so `$` is plain there.
    module_level_end: usize,
    /// The strings of the functions, and where each starts in `text`.
    strings: Vec<(usize, &'m Asm)>,
    /// The IR's symbols that asm can name, in the order of their ids in the PTX module.
    around: Vec<(SymbolId, Vec<u8>)>,
    /// Where `text` has a `$` that llc would take for a broken operand.
    pub lone_dollars: Vec<usize>,
}

impl<'m, 'a> AsmText<'m, 'a> {
    pub fn new(ir: &'m Module<'a>) -> Self {
        let mut this = Self {
            ir,
            text: Vec::new(),
            origins: Vec::new(),
            module_level_end: 0,
            strings: Vec::new(),
            around: Vec::new(),
            lone_dollars: Vec::new(),
        };
        for asm in ir.asms.iter().filter(|asm| asm.is_module_level) {
            this.push_string(asm);
            this.push("\n", asm.span.end());
        }
        this.module_level_end = this.text.len();
        let inline: Vec<&Asm> = ir.asms.iter().filter(|asm| !asm.is_module_level).collect();
        for (index, function) in inline.chunk_by(|a, b| a.function == b.function).enumerate() {
            this.push(&format!(".func %__asm{index}_() {{\n"), function[0].span.start());
            for asm in function {
                this.push("// begin inline asm\n", asm.span.start());
                this.strings.push((this.text.len(), asm));
                this.push_string(asm);
                this.push("\n// end inline asm\n", asm.span.end());
            }
            this.push("}\n", function[function.len() - 1].span.end());
        }
        this.origins.push(this.origins.last().copied().unwrap_or(0));

        if !ir.asms.is_empty() {
            let named = ir
                .symbols
                .iter()
                .enumerate()
                .filter_map(|(id, symbol)| Some((id, symbol.printed()?.to_vec())));
            this.around = named.filter(|(_, name)| !name.is_empty() && !name.starts_with(b"llvm.")).collect();
            this.around.extend(names_from_llc(ir).into_iter().map(|(id, name)| (id, name.into_bytes())));
        }
        this
    }

    fn push(&mut self, text: &str, origin: usize) {
        self.text.extend_from_slice(text.as_bytes());
        self.origins.resize(self.text.len(), origin as u32);
    }

    fn push_string(&mut self, asm: &Asm) {
        let contents = asm.span.of(self.ir.text);
        let mut bytes = Vec::with_capacity(contents.len());
        let mut origins = Vec::with_capacity(contents.len());
        let mut at = 0;
        while at < contents.len() {
            let (byte, length) = lex::unescape_at(contents, at);
            bytes.push(byte);
            origins.push(asm.span.start() + at);
            at += length;
        }
        let copy = format!("{:0COPY_DIGITS$}", self.strings.len());
        let mut index = 0;
        while let Some(&origin) = origins.get(index) {
            let rest = &bytes[index..];
            let (stand_in, length) = match rest {
                _ if asm.is_module_level => (None, 1),
                [b'$', b'$', ..] => (None, 2),
                [b'$', b'{', b':', b'u', b'i', b'd', b'}', ..] => (Some(UID), "${:uid}".len()),
                [b'$', b'{', ..] => {
                    (Some(OPERAND), memchr::memchr(b'}', rest).map_or(rest.len(), |close| close + 1))
                }
                [b'$', b'0'..=b'9', ..] => {
                    (Some(OPERAND), 1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count())
                }
                [b'$', after @ ..] if !matches!(after, [b'(' | b'|' | b')', ..]) => {
                    self.lone_dollars.push(self.text.len());
                    (None, 1)
                }
                _ => (None, 1),
            };
            match stand_in {
                Some(mark) => self.push(&format!("{mark}{copy}"), origin),
                None => {
                    self.text.push(rest[0]);
                    self.origins.push(origin as u32);
                }
            }
            index += length;
        }
    }

    pub fn scan(&self) -> Result<ptx::Module<'_>, Error> {
        let around = self.around.iter().map(|(id, name)| {
            let symbol = &self.ir.symbols[*id];
            let kind = match (
                symbol.kind(),
                symbol.declaration.as_ref().map(|declaration| declaration.address_space),
            ) {
                (Kind::Function | Kind::Alias, _) => ptx::Kind::Function,
                (_, Some(3)) => ptx::Kind::Variable(Space::Shared),
                (_, Some(4)) => ptx::Kind::Variable(Space::Const),
                (_, Some(5)) => ptx::Kind::Variable(Space::Local),
                _ => ptx::Kind::Variable(Space::Global),
            };
            // Not defined, so that `module asm` can supply what the IR only declares.
            ptx::Symbol { is_defined: false, ..ptx::Symbol::new(name, Span::default(), kind) }
        });
        ptx::scan_asm(&self.text, around)
    }

    /// The IR symbol that a symbol of the PTX module stands for.
    pub fn ir_symbol(&self, id: ptx::SymbolId) -> Option<SymbolId> {
        self.around.get(id).map(|&(id, _)| id)
    }

    pub fn mentions(&self, plan: &ptx::rename::Plan<'_, '_>) -> FxHashMap<SymbolId, Mentions> {
        let mut mentions: FxHashMap<SymbolId, Mentions> = FxHashMap::default();
        for id in plan.module.uses.iter().map(ptx::Use::symbol) {
            let Some((ir_id, name)) = self.around.get(id) else { continue };
            let found = mentions.entry(*ir_id).or_default();
            found.count += 1;
            found.is_uncertain |= plan.is_pinned(id);
            found.is_defined |= plan.module.symbols[id].is_defined;
            if self.ir.symbols[*ir_id].printed() == Some(name) {
                found.is_spelled_out = true;
            } else {
                found.llc_name = Some(name.clone());
            }
        }
        mentions
    }

    /// The inline asm string that holds an offset of the PTX text.
    pub fn string_at(&self, offset: usize) -> Option<&'m Asm> {
        let after = self.strings.partition_point(|&(start, _)| start <= offset);
        self.strings[..after].last().map(|&(_, asm)| asm)
    }

    /// The constraint letters of a string's operands.
    pub fn constraints(&self, asm: &Asm) -> Vec<u8> {
        let mut lexer = Lexer::new(self.ir.text, (asm.span.end() + 1).min(self.ir.text.len()));
        let list = if lexer.eat(",") && lexer.peek().0 == Token::String { lexer.upcoming() } else { &[] };
        let operands = list.split(|&byte| byte == b',').filter(|constraint| !constraint.contains(&b'{'));
        operands.flatten().copied().filter(u8::is_ascii_alphabetic).collect()
    }

    /// Keeps the name of whatever has uses that the strings do not show in full.
    pub fn pin_uncertain(&self, plan: &mut ptx::rename::Plan<'_, '_>) {
        let module = plan.module;
        let before_operand = |name: &[u8]| memmem::find(name, OPERAND.as_bytes());
        let (mut free, mut prefixes) = (FxHashSet::default(), FxHashSet::default());
        for name in module.undeclared.iter().map(|name| name.span.of(module.text)) {
            let name = &name[..ptx::lex::identifier(name, 0)];
            match before_operand(name) {
                // `t$0` could be any name that starts with `t`.
                Some(at @ 1..) => prefixes.extend([&name[..at]]),
                _ => free.extend([name, crate::naming::split_index(name).map_or(name, |(stem, _)| stem)]),
            }
        }

        for (id, symbol) in module.symbols.iter().enumerate().filter(|(_, symbol)| !symbol.is_global()) {
            // After inlining, another function's asm may use what this one leaves visible.
            let is_used_elsewhere = free.contains(symbol.name) && !is_enclosed(module, symbol);
            if is_used_elsewhere
                || before_operand(symbol.name).is_some()
                || !prefixes.is_empty()
                    && (1..=symbol.name.len().min(256))
                        .any(|length| prefixes.contains(&symbol.name[..length]))
            {
                plan.pin(id);
            }
        }
    }

    /// Moves findings on the PTX text to the IR.
    pub fn carry_back(&self, found: Findings, out: &mut Findings) {
        let in_ir = |span: Span| {
            let start = self.origins[span.start()] as usize;
            Span::new(start, start.max(self.origins[span.end()] as usize))
        };
        for Edit { span, text } in found.edits {
            let text = String::from_utf8_lossy(&text).replace('\\', "\\5C");
            let text = if span.start() < self.module_level_end {
                text
            } else {
                as_written(&text.replace('$', "$$"))
            };
            out.edits.push(Edit { span: in_ir(span), text: edit::text(text) });
        }
        for mut row in found.renames {
            (row.span, row.from, row.to) = (in_ir(row.span), as_written(&row.from), as_written(&row.to));
            out.renames.push(row);
        }
        for mut row in found.diagnostics {
            (row.span, row.message, row.help) =
                (in_ir(row.span), as_written(&row.message), row.help.as_deref().map(as_written));
            out.diagnostics.push(row);
        }
    }
}

/// Whether a symbol's block opens and closes inside the asm that declares it.
pub(crate) fn is_enclosed(module: &ptx::Module<'_>, symbol: &ptx::Symbol<'_>) -> bool {
    symbol
        .asm
        .map(|copy| module.asm_copies[copy as usize])
        .is_some_and(|copy| copy.is_balanced && copy.scope != symbol.scope)
}

/// Puts the operands back for their stand-ins.
fn as_written(text: &str) -> String {
    let restore = |text: &str, mark: &str, operand: &str| {
        let mut parts = text.split(mark);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |done, part| done + operand + part.get(COPY_DIGITS..).unwrap_or_default())
    };
    restore(&restore(text, UID, "${:uid}"), OPERAND, "$N")
}
