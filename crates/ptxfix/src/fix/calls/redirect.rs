//! Chooses where a call goes, and keeps the module's declarations in step.

use ptxfix_syntax::ir::{Scalar, Signature, Type};
use ptxfix_syntax::text::quoted;
use ptxfix_syntax::{Span, SyntaxErrorKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_site::remove_attributes;
use super::fit::Fit;
use crate::analysis::SymbolId;
use crate::analysis::ir::{Call, Module, Role};
use crate::fix::builder::{Code, Dialect, Editor, declaration};
use crate::fix::edit::Addition;
use crate::fix::{Context, Findings, Fix};
use crate::toolchain::Feature;
use crate::toolchain::library::Item;
use crate::toolchain::math::{Body, Target};

/// Where a call is to go. The module changes only once a fix that [takes it](Fix::take_route) is accepted.
#[derive(Clone, Default)]
pub(crate) struct Route {
    pub callee: String,
    pub is_wrapper: bool,
    pub(super) dialect: Dialect,
    /// The functions that the module must declare.
    pub(super) needs: Vec<(String, Signature)>,
    /// The wrapper's text.
    pub(super) lines: Vec<String>,
    /// What the module must have from `runtime/`.
    pub(super) supplied: Vec<&'static Item>,
    /// The wrapper passes a vector that llc would align beyond what ptxas takes.
    pub(super) needs_inlining: bool,
}

impl Route {
    /// The route of added instructions that call some functions, which the module must then declare.
    pub fn declaring(needs: Vec<(String, Signature)>) -> Self {
        Self { needs, ..Self::default() }
    }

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

/// A function that the output calls and the input did not.
pub(crate) struct Gained {
    pub name: String,
    pub places: Vec<Span>,
    signature: Signature,
    /// Another function's declaration was edited into its own.
    is_declared: bool,
}

pub(crate) struct Redirects<'m> {
    pub(super) module: &'m Module<'m>,
    pub(super) cx: &'m Context<'m>,
    /// The mentions that name another function now.
    moved: FxHashMap<SymbolId, FxHashSet<Span>>,
    gained: Vec<Gained>,
    /// Symbols whose declaration is gone.
    retired: FxHashSet<SymbolId>,
    /// The start of each deleted declaration, by its end.
    deleted: FxHashMap<usize, usize>,
    /// The name of the wrapper with each convention and text.
    wrappers: FxHashMap<(String, Code), String>,
    /// Each of those names, and whether the output has its function.
    wrapper_names: FxHashMap<String, bool>,
    supplied: FxHashSet<&'static str>,
    added: Vec<String>,
    needs_inlining: bool,
    /// By the first statement of each body. An editor stays, so that two fixes never add values of one name.
    editors: FxHashMap<Span, Editor<'m>>,
}

impl<'m> Redirects<'m> {
    pub fn new(cx: &'m Context<'m>, module: &'m Module<'m>) -> Self {
        Self {
            module,
            cx,
            moved: FxHashMap::default(),
            gained: Vec::new(),
            retired: FxHashSet::default(),
            deleted: FxHashMap::default(),
            wrappers: FxHashMap::default(),
            wrapper_names: FxHashMap::default(),
            supplied: FxHashSet::default(),
            added: Vec::new(),
            needs_inlining: false,
            editors: FxHashMap::default(),
        }
    }

    /// The editor of the body that has a place.
    pub fn editor(&mut self, place: Span) -> &mut Editor<'m> {
        let (module, body) = (self.module, self.module.body_at(place));
        let new = || Editor::new(module.text, self.cx.newline, Dialect::of(module), body);
        self.editors.entry(body.statements[0].span).or_insert_with(new)
    }

    /// The mentions of a symbol that accepted fixes have sent to another function.
    pub fn moved(&self, id: SymbolId) -> Option<&FxHashSet<Span>> {
        self.moved.get(&id)
    }

    pub fn gained(&self) -> &[Gained] {
        &self.gained
    }

    /// Whether llc can compile a wrapper only once it is inlined.
    pub fn needs_inlining(&self) -> bool {
        self.needs_inlining
    }

    /// Why the module's own symbol of the target's name cannot stand in for the target.
    pub fn obstacle(&self, target: &Target, caller: Option<u32>) -> Option<String> {
        let id = self.module.find(target.name.as_bytes()).filter(|id| !self.retired.contains(id))?;
        let symbol = &self.module.symbols[id];
        let body = symbol.declaration.as_ref().and_then(|found| found.body);
        let why = match Call::header(symbol) {
            _ if symbol.is_in_doubt() => "in a statement that does not parse",
            Some(header) if !header.signature.agrees_with(&target.signature) => "with another signature",
            Some(_) if body.is_some() && body == caller.map(|index| index as usize) => {
                "and this call is inside it"
            }
            // The optimizer changes the convention of a function that it has fitted to its callers.
            Some(header) if body.is_some() && header.convention.is_some() => "in an optimized form",
            None if symbol.declaration.is_some() => "as something else",
            _ => return None,
        };
        Some(format!("the module has its own {}, {why}", quoted(&target.name)))
    }

    /// `is_plain_call` is false for an `invoke` or a function pointer, which no intrinsic allows.
    pub fn route(&mut self, fit: &Fit, caller: Option<&Call<'_>>, is_plain_call: bool) -> Route {
        let (target, call) = (fit.target, fit.call);
        let has_pointer = call.parameters.iter().any(|parameter| matches!(parameter, Type::Pointer { .. }));
        let opaque_pointers = self.module.has_opaque_pointers;
        let bfloat_as_bits = call.precision() == Some(Scalar::BFloat)
            && !self.cx.toolchain.supports(Feature::BFloatParameters)
            && is_plain_call
            && !has_pointer;
        let dialect = Dialect { opaque_pointers, bfloat_as_bits };
        if fit.is_direct()
            && (is_plain_call
                || target.body == Body::Libdevice && caller.is_none_or(|call| call.convention.is_none()))
        {
            let needs = vec![(target.name.clone(), target.signature.spelled(opaque_pointers))];
            return Route { callee: target.name.clone(), dialect, needs, ..Route::default() };
        }
        let is_wide = |ty: &Type| matches!(*ty, Type::Value(scalar, Some(lanes)) if scalar.bits().saturating_mul(lanes) > 128 * 8);
        let needs_inlining = !self.cx.toolchain.supports(Feature::WideVectorParameters)
            && call.types().any(|ty| ty.holds(&is_wide));
        let convention = caller.filter(|_| !bfloat_as_bits);
        Route { dialect, needs_inlining, ..self.through(&fit.name(), convention, fit.wrapper(dialect)) }
    }

    /// The route through an internal function. Twins are one function. It takes the convention of `caller`, since a
    /// call through a pointer cannot change its own.
    pub fn through(&mut self, wanted: &str, caller: Option<&Call<'_>>, wrapper: Code) -> Route {
        let convention = caller.map(Call::convention_prefix).unwrap_or_default();
        let name = self.wrappers.entry((convention.clone(), wrapper.clone())).or_insert_with(|| {
            let suffixed = (self.wrapper_names.len() + 1..).map(|suffix| format!("{wanted}_{suffix}"));
            let is_free = |name: &String| {
                self.module.find(name.as_bytes()).is_none() && !self.wrapper_names.contains_key(name)
            };
            let name = [wanted.to_owned()].into_iter().chain(suffixed).find(is_free).unwrap_or_default();
            self.wrapper_names.insert(name.clone(), false);
            name
        });
        let lines = wrapper.helper(&convention, name);
        Route { callee: name.clone(), is_wrapper: true, needs: wrapper.needs, lines, ..Route::default() }
    }

    /// Enters what the fixes that were accepted since the last call add to the module. Removes each declaration whose
    /// uses they have all moved.
    pub fn follow(&mut self, out: &mut Findings) {
        let mut left: Vec<(SymbolId, Option<String>)> = Vec::new();
        for addition in out.take_additions() {
            match addition {
                Addition::Lines(lines) => self.append(lines),
                Addition::Route { route, from, places } => {
                    self.take(&route, from, &places);
                    let Some(id) = from else { continue };
                    if left.last().is_none_or(|(last, _)| *last != id) {
                        left.push((id, None));
                    }
                    if let Some((_, successor @ None)) = left.last_mut().filter(|_| !route.is_wrapper) {
                        *successor = Some(route.callee);
                    }
                }
            }
        }
        left.into_iter().for_each(|(id, successor)| self.retire(id, successor, out));
    }

    fn take(&mut self, route: &Route, from: Option<SymbolId>, places: &[Span]) {
        from.into_iter().for_each(|id| self.moved.entry(id).or_default().extend(places));
        self.needs_inlining |= route.needs_inlining;
        route.needs.iter().for_each(|(name, signature)| self.gain(name, signature, places));
        if let Some(is_added @ false) = self.wrapper_names.get_mut(&route.callee) {
            *is_added = true;
            self.append(route.lines.clone());
        }
        for item in &route.supplied {
            if self.module.find(item.name.as_bytes()).is_none() && self.supplied.insert(item.name) {
                self.append(item.lines(self.module.has_opaque_pointers));
            }
        }
    }

    /// Notes that some places now lead to a function, which the module must then declare.
    fn gain(&mut self, name: &str, signature: &Signature, places: &[Span]) {
        match self.gained.iter_mut().find(|known| known.name == name) {
            Some(known) => known.places.extend(places),
            None => self.gained.push(Gained {
                name: name.to_owned(),
                places: places.to_vec(),
                signature: signature.clone(),
                is_declared: false,
            }),
        }
    }

    /// Adds a definition at the end of the module.
    fn append(&mut self, lines: Vec<String>) {
        self.added.push(String::new());
        self.added.extend(lines);
    }

    /// Removes a declaration if its uses have all moved. Where `successor` has none yet, it becomes that one's.
    fn retire(&mut self, id: SymbolId, successor: Option<String>, out: &mut Findings) {
        let (text, symbol) = (self.module.text, &self.module.symbols[id]);
        let (Some(declaration), Some(moved)) = (&symbol.declaration, self.moved.get(&id)) else { return };
        let mut mentions = symbol.references.iter();
        let is_needed =
            mentions.any(|found| found.role != Role::UseListOrder && !moved.contains(&found.span));
        let Some(header) = Call::header(symbol).filter(|_| !is_needed && self.retired.insert(id)) else {
            return;
        };

        let heir = successor.filter(|name| !self.is_declared(name)).and_then(|name| {
            let is_heir =
                |found: &&mut Gained| found.name == name && header.signature.agrees_with(&found.signature);
            self.gained.iter_mut().find(is_heir).filter(|heir| !heir.is_declared)
        });
        if let Some(heir) = heir {
            let mut fix = Fix::replacing(declaration.name, format!("@{}", heir.name));
            remove_attributes(self.module, &header, "immarg", &mut fix);
            header.convention.into_iter().for_each(|convention| fix.delete_word(text, convention.span));
            heir.is_declared = out.tidy(fix);
        } else {
            let lines = declaration.statement.span.with_line(text);
            self.deleted.insert(lines.end(), lines.start());
            out.tidy(Fix::deleting([lines]));
        }
    }

    fn is_declared(&self, name: &str) -> bool {
        let id = self.module.find(name.as_bytes());
        id.is_some_and(|id| self.module.symbols[id].declaration.is_some() && !self.retired.contains(&id))
    }

    /// Appends the declarations and wrappers that the edits call for.
    pub fn finish(&self, out: &mut Findings) {
        let module = self.module;
        let gainers = self.gained.iter().filter_map(|found| module.find(found.name.as_bytes()));
        let references =
            self.moved.keys().copied().chain(gainers).flat_map(|id| &module.symbols[id].references);
        let orders = references.filter(|found| found.role == Role::UseListOrder);
        out.tidy(Fix::deleting(orders.map(|order| order.statement.with_line(module.text))));

        let missing = self.gained.iter().filter(|found| !found.is_declared && !self.is_declared(&found.name));
        let mut lines = Vec::from_iter(missing.map(|gained| declaration(&gained.name, &gained.signature)));
        if !lines.is_empty() {
            lines.insert(0, String::new());
        }
        lines.extend_from_slice(&self.added);
        if !lines.is_empty() {
            out.tidy(self.appending(lines));
        }
    }

    /// Adds lines at the end of the module. The first is blank, and goes if the module ends with one.
    fn appending(&self, mut lines: Vec<String>) -> Fix {
        let (text, newline) = (self.module.text, self.cx.newline);
        // Where the text stops inside a function, they go above that.
        let last_error = self.module.syntax_errors.last();
        let stops_early = last_error.is_some_and(|last| last.error.kind == SyntaxErrorKind::StopsEarly);
        if let Some(last) = self.module.items.last().filter(|_| stops_early) {
            return Fix::replacing(Span::at(last.span.start()), lines[1..].join(newline) + newline + newline);
        }
        let end = text.len() - text.iter().rev().take_while(|&&byte| byte == 0).count();
        let kept =
            std::iter::successors(Some(end), |end| self.deleted.get(end).copied()).last().unwrap_or(end);
        let blanks = &text[text[..kept].trim_ascii_end().len()..kept];
        if memchr::memchr_iter(b'\n', blanks).count() > 1 {
            lines.remove(0);
        }
        // The last line may lack its end, or a comment on it would swallow what follows.
        let opening = if text[..end].ends_with(b"\n") { "" } else { newline };
        Fix::replacing(Span::at(end), format!("{opening}{}{newline}", lines.join(newline)))
    }
}
