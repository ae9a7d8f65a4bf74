//! Chooses where a call goes, and keeps the module's declarations in step.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Signature, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::Fit;
use super::site::remove_attributes;
use super::writer::{Dialect, Wrapper};
use crate::analysis::SymbolId;
use crate::analysis::ir::{Call, Module, Role};
use crate::fix::{Context, Findings, Fix};
use crate::target::library::Item;
use crate::target::math::{Body, Target};
use crate::text::{lossy, quoted};

/// Where a call is to go. The module changes only once it is [taken](Redirects::take).
#[derive(Clone)]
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
    pub moved: FxHashMap<SymbolId, FxHashSet<Span>>,
    pub gained: Vec<Gained>,
    /// Symbols whose declaration is gone.
    retired: FxHashSet<SymbolId>,
    /// The start of each deleted declaration, by its end.
    deleted: FxHashMap<usize, usize>,
    /// The name of the wrapper with each convention and text.
    wrappers: FxHashMap<(String, Wrapper), String>,
    /// Each of those names, and whether the output has its function.
    wrapper_names: FxHashMap<String, bool>,
    supplied: FxHashSet<&'static str>,
    added: Vec<String>,
    /// A wrapper passes a vector of more than 128 bytes. llc before 19 aligns that beyond what ptxas takes.
    pub needs_inlining: bool,
    /// The number of the last `%ptxfix.N`.
    pub(super) temporaries: Option<usize>,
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
            temporaries: None,
        }
    }

    /// Why the module's own symbol of the target's name cannot stand in for the target.
    pub fn obstacle(&self, target: &Target, caller: Option<u32>) -> Option<String> {
        let id = self.module.find(target.name.as_bytes()).filter(|id| !self.retired.contains(id))?;
        let symbol = &self.module.symbols[id];
        let body = symbol.declaration.as_ref().and_then(|found| found.body);
        let why = match Call::header(self.module, symbol) {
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
    pub fn route(&mut self, fit: &Fit<'_>, convention: Option<Span>, is_plain_call: bool) -> Route {
        let (target, call) = (fit.target, fit.call);
        let has_pointer = call.parameters.iter().any(|parameter| matches!(parameter, Type::Pointer { .. }));
        let opaque_pointers = self.module.has_opaque_pointers;
        let bfloat_as_bits = call.precision() == Some(Scalar::BFloat)
            && self.cx.llc.may_predate(20)
            && is_plain_call
            && !has_pointer;
        let dialect = Dialect { opaque_pointers, bfloat_as_bits };
        if fit.is_direct() && (is_plain_call || target.body == Body::Libdevice && convention.is_none()) {
            let needs = vec![(target.name.clone(), target.signature.spelled(opaque_pointers))];
            return Route {
                callee: target.name.clone(),
                is_wrapper: false,
                dialect,
                needs,
                lines: Vec::new(),
                supplied: Vec::new(),
            };
        }
        let is_wide = |of: &Type| matches!(*of, Type::Value(scalar, Some(lanes)) if scalar.bits().saturating_mul(lanes) > 128 * 8);
        self.needs_inlining |= self.cx.llc.may_predate(19) && call.types().any(|of| of.holds(&is_wide));
        // A wrapper takes the caller's convention, since a function pointer cannot change its own.
        Route {
            dialect,
            ..self.through(&fit.name(), convention.filter(|_| !bfloat_as_bits), fit.wrapper(dialect))
        }
    }

    /// The route through an internal function. Twins are one function.
    pub fn through(&mut self, wanted: &str, convention: Option<Span>, wrapper: Wrapper) -> Route {
        let convention = convention
            .map_or(String::new(), |span| format!("{} ", lossy(span.of(self.module.text).trim_ascii())));
        let name = self.wrappers.entry((convention.clone(), wrapper.clone())).or_insert_with(|| {
            let suffixed = (self.wrapper_names.len() + 1..).map(|suffix| format!("{wanted}_{suffix}"));
            let is_free = |name: &String| {
                self.module.find(name.as_bytes()).is_none() && !self.wrapper_names.contains_key(name)
            };
            let name = [wanted.to_owned()].into_iter().chain(suffixed).find(is_free).unwrap_or_default();
            self.wrapper_names.insert(name.clone(), false);
            name
        });
        let Wrapper { result, mut lines, needs } = wrapper;
        lines[0] = format!("define internal {convention}{result} @{name}{}", lines[0]);
        Route {
            callee: name.clone(),
            is_wrapper: true,
            dialect: Dialect::default(),
            needs,
            lines,
            supplied: Vec::new(),
        }
    }

    /// Notes that an accepted fix has sent some places down a route. They are mentions of `from`, if given.
    pub fn take(&mut self, route: &Route, from: Option<SymbolId>, places: &[Span]) {
        from.into_iter().for_each(|id| self.moved.entry(id).or_default().extend(places));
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
    pub fn gain(&mut self, name: &str, signature: &Signature, places: &[Span]) {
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
    pub fn append(&mut self, lines: Vec<String>) {
        self.added.push(String::new());
        self.added.extend(lines);
    }

    /// Removes a declaration if its uses have all moved. Where `successor` has none yet, it becomes that one's.
    pub fn retire(&mut self, id: SymbolId, successor: Option<&Route>, out: &mut Findings<'_>) {
        let (text, symbol) = (self.module.text, &self.module.symbols[id]);
        let (Some(declaration), Some(moved)) = (&symbol.declaration, self.moved.get(&id)) else { return };
        let is_needed = symbol
            .references
            .iter()
            .any(|found| found.role != Role::UseListOrder && !moved.contains(&found.span));
        let Some(header) = Call::header(self.module, symbol).filter(|_| !is_needed) else { return };
        self.retired.insert(id);

        let heir = successor.filter(|route| !self.is_declared(&route.callee)).and_then(|route| {
            let is_heir = |found: &&mut Gained| {
                found.name == route.callee && header.signature.agrees_with(&found.signature)
            };
            self.gained.iter_mut().find(is_heir).filter(|heir| !heir.is_declared)
        });
        if let Some(heir) = heir {
            let mut fix = Fix::replacing(declaration.name, format!("@{}", heir.name));
            remove_attributes(self.module, &header, "immarg", &mut fix);
            header.convention.into_iter().for_each(|convention| fix.delete(convention));
            heir.is_declared = out.tidy(fix);
        } else {
            let lines = declaration.span.with_line(text);
            self.deleted.insert(lines.end(), lines.start());
            out.tidy(Fix::deleting([lines]));
        }
    }

    fn is_declared(&self, name: &str) -> bool {
        let id = self.module.find(name.as_bytes());
        id.is_some_and(|id| self.module.symbols[id].declaration.is_some() && !self.retired.contains(&id))
    }

    /// Appends the declarations and wrappers that the edits call for.
    pub fn finish(&self, out: &mut Findings<'_>) {
        let module = self.module;
        let gainers = self.gained.iter().filter_map(|found| module.find(found.name.as_bytes()));
        let references =
            self.moved.keys().copied().chain(gainers).flat_map(|id| &module.symbols[id].references);
        let orders = references.filter(|found| found.role == Role::UseListOrder);
        let orders = orders.filter_map(|found| module.statement_at(found.statement));
        out.tidy(Fix::deleting(orders.map(|order| order.span.with_line(module.text))));

        let missing = self.gained.iter().filter(|found| !found.is_declared && !self.is_declared(&found.name));
        let declare = |found: &Gained| {
            format!("declare {}", found.signature).replacen(" (", &format!(" @{}(", found.name), 1)
        };
        let mut lines: Vec<String> = missing.map(declare).collect();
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
