//! Sends calls to another function, and keeps the module's declarations in step.

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Call;
use super::lex::{self, Lexer, Token};
use super::module::{Kind, Module, Role, SymbolId};
use super::wrapper::Fit;
use super::writer::{Dialect, Wrapper};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::math::{Body, Scalar, Signature, Target, Type};
use crate::span::{Span, line_start};

/// Where a call goes now.
#[derive(Clone)]
pub(crate) struct Route {
    pub callee: String,
    pub is_wrapper: bool,
    dialect: Dialect,
}

impl Route {
    /// Says where the call goes.
    pub fn summary(&self, target: &Target) -> String {
        match (self.is_wrapper, target.body) {
            (true, Body::Libdevice | Body::Intrinsic) => {
                format!("now calls {} through {}", quoted(&target.name), quoted(&self.callee))
            }
            _ => format!("now calls {}", quoted(&self.callee)),
        }
    }
}

/// An instruction that becomes a call.
pub(crate) struct Site<'a> {
    /// From the opcode to the last operand or attribute.
    pub span: Span,
    pub signature: &'a Signature,
    pub arguments: &'a [Span],
}

pub(crate) struct Redirects<'m, 'a> {
    module: &'m Module<'a>,
    cx: &'m Context<'m>,
    /// How many uses each symbol has lost.
    pub moved: FxHashMap<SymbolId, usize>,
    /// Symbols whose remaining uses have a diagnostic already.
    pub explained: FxHashSet<SymbolId>,
    /// Symbols whose declaration is gone.
    retired: FxHashSet<SymbolId>,
    /// The start of each deleted declaration, by its end.
    deleted: FxHashMap<usize, usize>,
    /// What the output calls, and whether a declaration was edited into its own.
    callees: Vec<(String, Signature, bool)>,
    /// The name of the wrapper with each convention and text.
    wrappers: FxHashMap<(String, Wrapper), String>,
    wrapper_names: FxHashSet<String>,
    added: Vec<String>,
    temporaries: usize,
}

impl<'m, 'a> Redirects<'m, 'a> {
    pub fn new(module: &'m Module<'a>, cx: &'m Context<'m>) -> Self {
        Self {
            module,
            cx,
            moved: FxHashMap::default(),
            explained: FxHashSet::default(),
            retired: FxHashSet::default(),
            deleted: FxHashMap::default(),
            callees: Vec::new(),
            wrappers: FxHashMap::default(),
            wrapper_names: FxHashSet::default(),
            added: Vec::new(),
            temporaries: 0,
        }
    }

    /// Why the module's own symbol of the target's name cannot stand in for the target.
    pub fn obstacle(&self, target: &Target, caller: Option<u32>) -> Option<String> {
        let id = self.module.find(target.name.as_bytes()).filter(|id| !self.retired.contains(id))?;
        let declaration = self.module.symbols[id].declaration.as_ref()?;
        let header = (declaration.kind == Kind::Function)
            .then(|| Call::read(self.module.text, declaration.span.start(), declaration.name))
            .flatten();
        let why = match header {
            Some(header) if !header.signature.agrees_with(&target.signature) => "with another signature",
            Some(_)
                if declaration.body.is_some() && declaration.body == caller.map(|index| index as usize) =>
            {
                "and this call is inside it"
            }
            // The optimizer changes the convention of a function that it has fitted to its callers.
            Some(header) if declaration.is_definition && header.convention.is_some() => {
                "in an optimized form"
            }
            Some(_) => return None,
            None => "as something else",
        };
        Some(format!("the module has its own {}, {why}", quoted(&target.name)))
    }

    /// Whether the target is a function that the module has no body for.
    pub fn is_external(&self, target: &Target) -> bool {
        target.body != Body::Comparison
            && !self
                .module
                .find(target.name.as_bytes())
                .is_some_and(|id| self.module.symbols[id].is_defined())
    }

    /// `is_plain_call` is false for an `invoke` or a function pointer, which no intrinsic allows.
    pub fn route(&mut self, fit: &Fit<'_>, convention: Option<Span>, is_plain_call: bool) -> Route {
        let (target, call) = (fit.target, fit.call);
        let has_pointer = call.parameters.iter().any(|parameter| matches!(parameter, Type::Pointer { .. }));
        let opaque_pointers = self.module.has_opaque_pointers
            || call
                .parameters
                .iter()
                .any(|parameter| matches!(parameter, Type::Pointer { pointee: None, .. }));
        let bfloat_as_bits = call.precision() == Some(Scalar::BFloat)
            && self.cx.llc.may_predate(19)
            && is_plain_call
            && !has_pointer;
        let dialect = Dialect { opaque_pointers, bfloat_as_bits };
        if fit.is_direct() && (is_plain_call || target.body == Body::Libdevice && convention.is_none()) {
            let Signature { result, parameters } = &target.signature;
            let parameters = parameters.iter().map(|parameter| parameter.spelled(opaque_pointers)).collect();
            self.require(&target.name, Signature { result: result.clone(), parameters });
            return Route { callee: target.name.clone(), is_wrapper: false, dialect };
        }
        // A wrapper takes the caller's convention, since a function pointer cannot change its own.
        let callee = self.define(&fit.name(), convention.filter(|_| !bfloat_as_bits), fit.wrapper(dialect));
        Route { callee, is_wrapper: true, dialect }
    }

    /// Makes sure that the output declares a function.
    fn require(&mut self, name: &str, signature: Signature) {
        if !self.callees.iter().any(|(known, ..)| known == name) {
            self.callees.push((name.to_owned(), signature, false));
        }
    }

    /// Adds an internal function, unless its twin is there, and declares what it calls. Gives its name.
    pub fn define(&mut self, wanted: &str, convention: Option<Span>, wrapper: Wrapper) -> String {
        for (name, signature) in &wrapper.needs {
            self.require(name, signature.clone());
        }
        let convention = convention.map_or(String::new(), |span| lossy(span.of(self.module.text)));
        let defined =
            self.wrappers.entry((convention, wrapper)).or_insert_with_key(|(convention, wrapper)| {
                let mut name = wanted.to_owned();
                let mut suffix = self.wrapper_names.len();
                while self.module.find(name.as_bytes()).is_some() || !self.wrapper_names.insert(name.clone())
                {
                    suffix += 1;
                    name = format!("{wanted}_{suffix}");
                }
                let Wrapper { result, lines, .. } = wrapper;
                self.added.extend([
                    String::new(),
                    format!("define internal {convention}{result} @{name}{}", lines[0]),
                ]);
                self.added.extend_from_slice(&lines[1..]);
                name
            });
        defined.clone()
    }

    /// Points one mention at a function that [`Self::define`] added.
    pub fn point(&mut self, id: SymbolId, mention: Span, wrapper: &str, out: &mut Findings) {
        *self.moved.entry(id).or_default() += 1;
        out.replace(mention, format!("@{wrapper}"));
    }

    /// Points one mention at the route. `call` is the call that it is the callee of, if it is one.
    pub fn redirect(
        &mut self,
        id: SymbolId,
        mention: Span,
        call: Option<&Call>,
        route: &Route,
        out: &mut Findings,
    ) {
        *self.moved.entry(id).or_default() += 1;
        match call {
            Some(call) if route.dialect.bfloat_as_bits => {
                let mut lexer = Lexer::new(self.module.text, call.end);
                while matches!(
                    lexer.upcoming(),
                    [b'#', ..] | b"nounwind" | b"readnone" | b"readonly" | b"willreturn" | b"nobuiltin"
                ) {
                    lexer.next();
                }
                let span = Span::new(call.keyword.start(), lexer.at);
                self.call_on_bits(
                    &Site { span, signature: &call.signature, arguments: &call.arguments },
                    route,
                    out,
                );
            }
            _ => {
                out.replace(mention, format!("@{}", route.callee));
                call.into_iter().for_each(|call| drop_attributes(call, route, out));
            }
        }
    }

    /// Turns `opcode flags type a, b` into a call.
    pub fn call_in_place_of(&mut self, site: &Site<'_>, route: &Route, out: &mut Findings) {
        if route.dialect.bfloat_as_bits {
            return self.call_on_bits(site, route, out);
        }
        let start = site.span.start();
        out.replace(Span::new(start, lex::word_end(self.module.text, start)), "call");
        for (index, (argument, of)) in site.arguments.iter().zip(&site.signature.parameters).enumerate() {
            out.insert(
                argument.start(),
                if index == 0 { format!("@{}({of} ", route.callee) } else { format!("{of} ") },
            );
        }
        out.insert(site.span.end(), ")");
    }

    /// Rewrites a whole instruction to pass bfloat as `i16`. The added values have names, so no
    /// numbered one moves.
    fn call_on_bits(&mut self, site: &Site<'_>, route: &Route, out: &mut Findings) {
        let text = self.module.text;
        let (start, assignment) = assignment_before(text, site.span.start());
        if self.temporaries == 0 {
            // Text that was repaired before may have some already.
            let numbers = memmem::find_iter(text, b"%ptxfix.")
                .filter_map(|at| lex::number(&text[at + "%ptxfix.".len()..lex::word_end(text, at + 1)]));
            self.temporaries = numbers.max().unwrap_or(0) as usize;
        }
        let mut lines: Vec<String> = Vec::new();
        let mut emit = |instruction: String| {
            self.temporaries += 1;
            let name = format!("%ptxfix.{}", self.temporaries);
            lines.push(format!("{name} = {instruction}"));
            name
        };
        let carrier = |of: &Type| route.dialect.carrier(of);
        let mut arguments = Vec::new();
        for (argument, of) in site.arguments.iter().zip(&site.signature.parameters) {
            let value = lossy(argument.of(text));
            let value = if carrier(of) == *of {
                value
            } else {
                emit(format!("bitcast {of} {value} to {}", carrier(of)))
            };
            arguments.push(format!("{} {value}", carrier(of)));
        }
        let (result, carried) = (&site.signature.result, carrier(&site.signature.result));
        let mut last = format!("call {carried} @{}({})", route.callee, arguments.join(", "));
        if let Type::Struct(members) = result {
            let returned = emit(last.clone());
            for (index, member) in members.iter().enumerate() {
                let whole = if index == 0 { "undef".to_owned() } else { emit(last) };
                let bits = emit(format!("extractvalue {carried} {returned}, {index}"));
                let value = emit(format!("bitcast {} {bits} to {member}", carrier(member)));
                last = format!("insertvalue {result} {whole}, {member} {value}, {index}");
            }
        } else if carried != *result {
            last = format!("bitcast {carried} {} to {result}", emit(last));
        }
        let indent = &text[line_start(text, start)..start];
        let separator = if indent.trim_ascii().is_empty() {
            format!("{}{}", self.cx.newline, lossy(indent))
        } else {
            " ".to_owned()
        };
        out.insert(start, lines.iter().map(|line| format!("{line}{separator}")).collect::<String>());
        out.replace(Span::new(assignment, site.span.end()), last);
    }

    /// Removes a declaration whose uses have all moved. Where `successor` has none yet, it becomes that one's.
    pub fn retire(&mut self, id: SymbolId, successor: Option<&Route>, out: &mut Findings) {
        let (text, symbol) = (self.module.text, &self.module.symbols[id]);
        let Some(declaration) = &symbol.declaration else { return };
        let Some(header) = Call::read(text, declaration.span.start(), declaration.name) else { return };
        if symbol.references.iter().any(|reference| matches!(reference.role, Role::Mention | Role::Metadata))
        {
            return;
        }
        // A stray `call` before it would join the line after it.
        let is_code = |at: usize| !text[line_start(text, at)..at].contains(&b';');
        if Call::to(text, declaration.name).is_some_and(|call| is_code(call.keyword.start())) {
            return;
        }
        self.retired.insert(id);
        if let Some(route) = successor.filter(|route| !self.is_declared(&route.callee))
            && let Some((_, signature, is_declared @ false)) =
                self.callees.iter_mut().find(|(name, ..)| *name == route.callee)
            && header.signature.agrees_with(signature)
        {
            *is_declared = true;
            out.replace(declaration.name, format!("@{}", route.callee));
            drop_attributes(&header, route, out);
        } else {
            let lines = declaration.span.with_line(text);
            self.deleted.insert(lines.end(), lines.start());
            out.delete(lines);
        }
    }

    fn is_declared(&self, name: &str) -> bool {
        self.module
            .find(name.as_bytes())
            .is_some_and(|id| self.module.symbols[id].declaration.is_some() && !self.retired.contains(&id))
    }

    /// Appends the declarations and wrappers that the edits call for.
    pub fn finish(&self, out: &mut Findings) {
        let text = self.module.text;
        let gainers = self.callees.iter().filter_map(|(name, ..)| self.module.find(name.as_bytes()));
        for id in self.moved.keys().copied().chain(gainers) {
            for reference in self.module.symbols[id]
                .references
                .iter()
                .filter(|reference| reference.role == Role::UseListOrder)
            {
                let start = memmem::rfind(&text[..reference.span.start()], b"uselistorder")
                    .unwrap_or(reference.span.start());
                let end = memchr::memchr(b'}', &text[reference.span.end()..])
                    .map_or(text.len(), |close| reference.span.end() + close + 1);
                out.delete(Span::new(start, end).with_line(text));
            }
        }

        let missing =
            self.callees.iter().filter(|(name, _, is_declared)| !is_declared && !self.is_declared(name));
        let mut lines: Vec<String> = missing
            .map(|(name, signature, _)| signature.to_string().replacen(" (", &format!(" @{name}("), 1))
            .map(|header| format!("declare {header}"))
            .collect();
        if !lines.is_empty() {
            lines.insert(0, String::new());
        }
        lines.extend_from_slice(&self.added);
        if !lines.is_empty() {
            let (newline, end) = (self.cx.newline, self.cx.end);
            let kept =
                std::iter::successors(Some(end), |end| self.deleted.get(end).copied()).last().unwrap_or(end);
            let blanks = &text[text[..kept].trim_ascii_end().len()..kept];
            if memchr::memchr_iter(b'\n', blanks).count() > 1 {
                lines.remove(0);
            }
            // The last line may lack its end, or a comment on it would swallow what follows.
            let opening = if text[..end].ends_with(b"\n") {
                &newline[newline.find('\n').map_or(0, |at| at + 1)..]
            } else {
                newline
            };
            out.insert(
                end,
                format!("{opening}{}{}", lines.join(newline), newline.trim_end_matches([' ', '>'])),
            );
        }
    }
}

/// libdevice and the intrinsics have C's convention, and only an intrinsic may have `immarg`.
fn drop_attributes(call: &Call, route: &Route, out: &mut Findings) {
    call.immargs
        .iter()
        .chain(call.convention.iter().filter(|_| !route.is_wrapper))
        .for_each(|&span| out.delete(span));
}

/// Where the instruction with the opcode at `opcode` starts, and where what follows its `%x =` does.
fn assignment_before(text: &[u8], opcode: usize) -> (usize, usize) {
    let before = text[..opcode].trim_ascii_end();
    let marker =
        ["musttail", "notail", "tail"].iter().find_map(|marker| before.strip_suffix(marker.as_bytes()));
    let start = marker
        .filter(|rest| rest.last().is_none_or(|&byte| !lex::is_word_byte(byte) && byte != b'%'))
        .map_or(opcode, <[u8]>::len);
    let name = text[..start].trim_ascii_end().strip_suffix(b"=").map(<[u8]>::trim_ascii_end);
    let is_name = |&sigil: &usize| {
        Some(Lexer::new(text, sigil).next()) == name.map(|name| (Token::Local, Span::new(sigil, name.len())))
    };
    (name.and_then(|name| memchr::memrchr_iter(b'%', name).take(8).find(is_name)).unwrap_or(start), start)
}
