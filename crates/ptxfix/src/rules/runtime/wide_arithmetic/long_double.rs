//! Floats wider than `double`. A value becomes a `double`, and its place in memory an `i128` with the host's bits.

use std::collections::BTreeMap;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind, Token};
use ptxfix_syntax::ir::{Instruction, Parser, Scalar, Statement, StatementKind, Type};
use rustc_hash::FxHashSet;

use super::RULE;
use crate::analysis::ir::{Module, is_wide_float};
use crate::fix::Fix;
use crate::fix::calls::Route;
use crate::rules::Rewrite;
use crate::rules::runtime::printf_call::format_index;
use crate::target::library;
use crate::text::lossy;

/// Why the module cannot be converted.
type Refusal = String;

pub(super) fn check(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    if !module.has_wide_floats {
        return;
    }
    let statements = Vec::from_iter(
        Parser::new(module.text).filter(|found| wide_words(module.text, found.span).next().is_some()),
    );
    let may_be_old = module.readers(pass.cx.llc).may_predate(22);
    let faults =
        Vec::from_iter(statements.iter().filter_map(|statement| fault(module, statement, may_be_old)));
    let Some(&first) = faults.first() else { return };
    let word =
        statements.iter().find_map(|found| wide_words(module.text, found.span).next()).unwrap_or_default();
    let message = format!(
        "this is `long double` arithmetic (`{}`), and a GPU has no float wider than `double`",
        lossy(word.of(module.text))
    );
    let finding = RULE.error(first, message).about(first.of(module.text)).covering(faults);

    let mut converter = Converter { pass, tokens: BTreeMap::new(), fix: Fix::default(), routes: Vec::new() };
    let converted = match converter.pass.is_whole() {
        true => statements
            .iter()
            .try_for_each(|statement| converter.statement(statement))
            .and_then(|()| converter.callees()),
        false => Err("it cannot read the whole module".to_owned()),
    };
    let Converter { pass, tokens, mut fix, routes } = converter;
    tokens.into_iter().for_each(|(span, text)| fix.replace(span, text));
    if let Err(why) = converted {
        pass.out.add(finding.advise(format!("use `double` in the source; ptxfix cannot, since {why}")));
    } else if pass
        .out
        .add(finding.guess("computed and passed as `double`, and converted at each load and store", fix))
    {
        routes.iter().for_each(|(route, at)| pass.redirects.take(route, None, &[*at]));
        warn_of_printing(pass, &statements);
    }
}

fn wide_words(text: &[u8], within: Span) -> impl Iterator<Item = Span> {
    let is_wide = |token: &Token| {
        token.kind == Kind::Word && matches!(Scalar::float_named(token.span.of(text)), Some(Scalar::Wide(_)))
    };
    lex::tokens(text, within).filter(is_wide).map(|token| token.span)
}

/// The place at which llc fails. It can load, store and negate a wide float, and no more.
fn fault(module: &Module<'_>, statement: &Statement, may_be_old: bool) -> Option<Span> {
    match &statement.kind {
        StatementKind::Global(global) => {
            // llc 22 writes one that stands alone.
            global.value.as_ref().filter(|_| may_be_old || !is_wide_float(&global.of)).map(|_| global.name)
        }
        StatementKind::Function(header) => {
            let mut types = header.signature.types();
            (header.has_body && types.any(|of| of.holds(&is_wide_float))).then_some(header.name)
        }
        StatementKind::Instruction(found) => match found.opcode.of(module.text) {
            b"fadd" | b"fsub" | b"fmul" | b"fdiv" | b"frem" | b"fcmp" | b"fpext" | b"fptrunc" | b"uitofp"
            | b"sitofp" | b"fptoui" | b"fptosi" => Some(found.opcode),
            _ => {
                let callee = found.call.as_ref()?.callee.span;
                let is_on_sign = [&b"@llvm.fabs."[..], b"@llvm.copysign.", b"@llvm.dbg."]
                    .iter()
                    .any(|name| callee.of(module.text).starts_with(name));
                let mut types = found.types();
                (!is_on_sign && types.any(|of| of.holds(&is_wide_float))).then_some(found.opcode)
            }
        },
        _ => None,
    }
}

/// Warns of each variadic call but those of `printf`, whose formats are respelled.
fn warn_of_printing(pass: &mut Rewrite<'_, '_>, statements: &[Statement]) {
    let module = pass.module;
    let is_printf =
        |callee: Span| module.named_by(callee).and_then(|id| format_index(&module.symbols[id])).is_some();
    for statement in statements {
        if let StatementKind::Instruction(Instruction { call: Some(call), .. }) = &statement.kind
            && call.is_variadic
            && !is_printf(call.callee.span)
        {
            let finding = RULE
                .warning(call.callee.span, "this variadic call now passes a `double` for a `long double`");
            pass.out.add(finding.advise("in a format, write `%f` for `%Lf`"));
        }
    }
}

struct Converter<'c, 'p, 'o> {
    pass: &'c mut Rewrite<'p, 'o>,
    /// The new text of some stretches.
    tokens: BTreeMap<Span, String>,
    fix: Fix,
    routes: Vec<(Route, Span)>,
}

impl Converter<'_, '_, '_> {
    fn statement(&mut self, statement: &Statement) -> Result<(), Refusal> {
        let text = self.pass.module.text;
        let opcode =
            if let StatementKind::Instruction(found) = &statement.kind { found.opcode.of(text) } else { &[] };
        let is_memory = matches!(statement.kind, StatementKind::Global(_) | StatementKind::TypeDefinition(_))
            || matches!(opcode, b"alloca" | b"getelementptr");
        let tokens = Vec::from_iter(lex::tokens(text, statement.span));
        let mut was_memory = is_memory;
        for (index, token) in tokens.iter().enumerate() {
            let word = token.span.of(text);
            let new = match word {
                b"ppc_fp128" => return Err("it does not convert `ppc_fp128`".to_owned()),
                b"x86_fp80" | b"fp128"
                    if tokens.get(index + 1).is_some_and(|next| next.kind == Kind::Mark(b'>')) =>
                {
                    return Err("it does not convert vectors of them".to_owned());
                }
                b"x86_fp80" | b"fp128" => {
                    was_memory = is_memory || is_layout(text, &tokens, index);
                    if was_memory { "i128".to_owned() } else { "double".to_owned() }
                }
                _ => match Constant::read(word) {
                    Some(constant) if is_memory && was_memory => constant.bits.to_string(),
                    Some(constant) => format!("0x{:016X}", constant.value().to_bits()),
                    None => continue,
                },
            };
            self.tokens.insert(token.span, new);
        }
        match &statement.kind {
            StatementKind::Instruction(instruction) => self.instruction(statement.span, instruction),
            _ => Ok(()),
        }
    }

    fn current(&self, span: Span) -> String {
        self.tokens.get(&span).cloned().unwrap_or_else(|| lossy(span.of(self.pass.module.text)))
    }

    /// The name of the function that converts `to` or `from` the bits of a wide float.
    fn conversion(&mut self, direction: &str, wide: &Type, at: Span) -> Result<String, Refusal> {
        let format = if *wide == Type::scalar(Scalar::Wide("fp128")) { "f128" } else { "f80" };
        let route = self.pass.redirects.supply(library::function(&format!("{direction}_{format}")))?;
        Ok(self.routes.push_mut((route, at)).0.callee.clone())
    }

    /// Adds an instruction in front of a statement, and gives its value.
    fn before(&mut self, statement: Span, instruction: String) -> String {
        let (name, line_break) = (self.pass.redirects.temporary(), self.pass.redirects.line_break(statement));
        self.fix.insert(statement.start(), format!("{name} = {instruction}{line_break}"));
        name
    }

    fn replace_body(&mut self, instruction: &Instruction, text: String) {
        let body = instruction.body;
        self.tokens.extract_if(Span::at(body.start())..Span::at(body.end()), |_, _| true).for_each(drop);
        self.tokens.insert(body, text);
    }

    fn instruction(&mut self, statement: Span, found: &Instruction) -> Result<(), Refusal> {
        let (module, opcode) = (self.pass.module, found.opcode.of(self.pass.module.text));
        let (first, own) = (found.operands.first(), found.of.as_ref().unwrap_or(&Type::Void));
        let (from, value) =
            first.map_or((&Type::Void, String::new()), |first| (&first.of, self.current(first.value.span)));
        let is_plain = |of: &Type| is_wide_float(of) || *of == Type::scalar(Scalar::Double);
        let is_whole = |of: &Type| !is_wide_float(of) && of.holds(&is_wide_float);
        match opcode {
            b"fpext" | b"fptrunc" if is_plain(from) && is_plain(own) => {
                self.replace_body(found, format!("bitcast double {value} to double"))
            }
            b"load" if is_wide_float(own) => {
                let Some(result) = found.result else { return Err("a load has no name".to_owned()) };
                let (convert, bits) =
                    (self.conversion("from", own, found.opcode)?, self.pass.redirects.temporary());
                let (name, line_break) = (self.current(result), self.pass.redirects.line_break(statement));
                self.fix.insert(
                    statement.end(),
                    format!("{line_break}{name} = call double @{convert}(i128 {bits})"),
                );
                self.tokens.extend([(result, bits), (found.type_span, "i128".to_owned())]);
            }
            b"store" if is_wide_float(from) => {
                let convert = self.conversion("to", from, found.opcode)?;
                let bits = self.before(statement, format!("call i128 @{convert}(double {value})"));
                self.tokens.extend([
                    (found.operands[0].value.span, bits),
                    (found.operands[0].type_span, "i128".to_owned()),
                ]);
            }
            b"bitcast" if is_wide_float(from) && !is_wide_float(own) => {
                let convert = self.conversion("to", from, found.opcode)?;
                let bits = self.before(statement, format!("call i128 @{convert}(double {value})"));
                let cast = if *own == Type::scalar(Scalar::Int(80)) { "trunc" } else { "bitcast" };
                self.replace_body(found, format!("{cast} i128 {bits} to {own}"));
            }
            b"bitcast" if is_wide_float(own) && !is_wide_float(from) => {
                let convert = self.conversion("from", own, found.opcode)?;
                let cast = if *from == Type::scalar(Scalar::Int(80)) { "zext" } else { "bitcast" };
                let bits = self.before(statement, format!("{cast} {from} {value} to i128"));
                self.replace_body(found, format!("call double @{convert}(i128 {bits})"));
            }
            b"load" | b"store" if is_whole(own) || is_whole(from) => {
                return Err("a struct of them is loaded or stored whole".to_owned());
            }
            b"atomicrmw" | b"cmpxchg" | b"va_arg" => {
                return Err(format!("it does not convert `{}`", lossy(opcode)));
            }
            _ => {}
        }
        let callee = found.call.as_ref().map_or(&[][..], |call| call.callee.span.of(module.text));
        match callee {
            b"@modfl" | b"@sincosl" => Err(format!("`{}` writes one through a pointer", lossy(&callee[1..]))),
            _ if callee.starts_with(b"asm") => Err("inline asm has one".to_owned()),
            _ => Ok(()),
        }
    }

    /// Gives the intrinsics the names of their `double` forms, and looks for what the statements alone do not show.
    fn callees(&mut self) -> Result<(), Refusal> {
        let module = self.pass.module;
        // A member of a named type is an `i128` now, whatever the instruction that takes it out says.
        let is_laid_out =
            |of: &Type| matches!(of, Type::Other(_)) && module.types.resolved(of).holds(&is_wide_float);
        let mut members = module.instructions(module.sites_of(&["extractvalue", "insertvalue"]));
        if members.any(|(_, found)| found.operands[0].of.holds(&is_laid_out)) {
            return Err("a struct of them is used as a value".to_owned());
        }
        let mut declared = FxHashSet::default();
        for symbol in &module.symbols {
            let Some(old) = symbol.text().filter(|name| name.starts_with(b"llvm.")).map(lossy) else {
                continue;
            };
            let new = Vec::from_iter(
                old.split('.').map(|word| if matches!(word, "f80" | "f128") { "f64" } else { word }),
            )
            .join(".");
            if new == old {
                continue;
            }
            self.tokens.extend(symbol.references.iter().map(|found| (found.span, format!("@{new}"))));
            let Some(declaration) = &symbol.declaration else { continue };
            let is_declared =
                module.find(new.as_bytes()).is_some_and(|id| module.symbols[id].declaration.is_some());
            if is_declared || !declared.insert(new.clone()) {
                let lines = declaration.span.with_line(module.text);
                self.tokens
                    .extract_if(Span::at(lines.start())..Span::at(lines.end()), |_, _| true)
                    .for_each(drop);
                self.fix.delete(lines);
            } else {
                self.tokens.insert(declaration.name, format!("@{new}"));
            }
        }
        Ok(())
    }
}

/// Whether a type word describes memory: what a pointer points to, the type of `byval`, or an address's base.
fn is_layout(text: &[u8], tokens: &[Token], index: usize) -> bool {
    let depth_after = |depth: &mut i32, token: &Token| {
        *depth += i32::from(matches!(token.kind, Kind::Mark(b'(' | b'[' | b'{')))
            - i32::from(matches!(token.kind, Kind::Mark(b')' | b']' | b'}')));
        *depth
    };
    // Leaves the arrays and structs around it, and looks for a `*` after each.
    let (mut depth, mut lowest) = (0, 0);
    for pair in tokens[index..].windows(2) {
        depth_after(&mut depth, &pair[0]);
        let has_left = depth < lowest;
        if has_left && pair[0].kind == Kind::Mark(b')') {
            break;
        }
        lowest = lowest.min(depth);
        if (has_left || pair[0].span == tokens[index].span)
            && (pair[1].kind == Kind::Mark(b'*') || pair[1].span.of(text) == b"addrspace")
        {
            return true;
        }
    }
    let mut open = 0;
    let opening = tokens[..index].iter().rposition(|token| {
        open += i32::from(token.kind == Kind::Mark(b'(')) - i32::from(token.kind == Kind::Mark(b')'));
        open > 0
    });
    let before = opening.and_then(|at| at.checked_sub(1)).map_or(&[][..], |at| tokens[at].span.of(text));
    matches!(
        before,
        b"byval" | b"sret" | b"byref" | b"elementtype" | b"getelementptr" | b"inbounds" | b"nuw" | b"nusw"
    )
}

/// `0xK...` or `0xL...`
struct Constant {
    /// As memory has them.
    bits: u128,
    is_x87: bool,
}

impl Constant {
    fn read(word: &[u8]) -> Option<Self> {
        let [b'0', b'x', format @ (b'K' | b'L'), digits @ ..] = word else { return None };
        let written = u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
        // An `fp128` is written with its low half first.
        Some(Self {
            bits: if *format == b'K' { written } else { written.rotate_left(64) },
            is_x87: *format == b'K',
        })
    }

    /// What is out of range stays finite and apart from zero, so that `LDBL_MAX` and `LDBL_MIN` still serve as limits.
    fn value(&self) -> f64 {
        const LEAST: f64 = f64::from_bits(1);
        let places = if self.is_x87 { 63 } else { 112 };
        let (head, fraction) =
            ((self.bits >> if self.is_x87 { 64 } else { 112 }) as i32, self.bits & ((1 << places) - 1));
        let size = match head & 0x7FFF {
            0 if fraction == 0 => 0.0,
            0 => LEAST,
            1 if fraction == 0 => f64::MIN_POSITIVE,
            0x7FFF if fraction == 0 => f64::INFINITY,
            0x7FFF => f64::NAN,
            field => {
                // In two steps, since the power alone may be out of range.
                let (digits, power) = ((fraction | 1 << places) as f64 / 2f64.powi(places), field - 16383);
                (digits * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)).clamp(LEAST, f64::MAX)
            }
        };
        if head & 0x8000 == 0 { size } else { -size }
    }
}
