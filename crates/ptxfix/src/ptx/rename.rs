//! Collects the rules' wishes for new names in PTX, picks the names, and edits every mention.

use rustc_hash::{FxHashMap, FxHashSet};

use super::module::{Conflict, Kind, Meaning, Module, Role, Symbol, SymbolId};
use crate::edit::{self, Text};
use crate::findings::{Context, Findings};
use crate::naming::{NameSet, Namer, clean, is_name_byte, legalize, split_index, split_parameter};
use crate::renaming::{Request, Subject};
use crate::rules::exported_rename;
use crate::sort;

/// GCC's prefix. No special register starts with it.
const REGISTER_PREFIX: &str = "%r_";

pub(crate) struct Plan<'m, 'a> {
    pub module: &'m Module<'a>,
    requests: FxHashMap<SymbolId, Request>,
    /// Symbols that must not share a new name with others of their old one.
    apart: FxHashSet<SymbolId>,
    /// Symbols with a use that is uncertain or out of reach.
    pinned: FxHashSet<SymbolId>,
    /// The names that some requests come with.
    wanted: FxHashMap<SymbolId, String>,
    names: FxHashMap<SymbolId, String>,
}

impl<'m, 'a> Plan<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        let mut pinned: FxHashSet<SymbolId> =
            module.broken.iter().map(|&(_, id)| id).chain(module.defined_twice()).collect();
        for conflict in &module.conflicts {
            match *conflict {
                Conflict::Ambiguous { one, other: Meaning::Symbol(other), .. } => pinned.extend([one, other]),
                Conflict::Ambiguous { one, .. } => pinned.extend([one]),
                _ => {}
            }
        }
        // A doubt between two declarations of a name extends to a third beside them.
        for conflict in module.conflicts.iter().rev().chain(&module.conflicts) {
            if let Conflict::Duplicate { first, second } = *conflict
                && module.symbols[first].kind == module.symbols[second].kind
                && (pinned.contains(&first) || pinned.contains(&second))
            {
                pinned.extend([first, second]);
            }
        }
        if !module.label_ranges.is_empty() {
            let stems: FxHashSet<&[u8]> = module.label_ranges.iter().copied().collect();
            let is_member = |symbol: &Symbol<'_>| {
                !symbol.is_global() && split_index(symbol.name).is_some_and(|(stem, _)| stems.contains(stem))
            };
            pinned.extend((0..module.symbols.len()).filter(|&id| is_member(&module.symbols[id])));
        }
        Self {
            module,
            requests: FxHashMap::default(),
            apart: FxHashSet::default(),
            pinned,
            wanted: FxHashMap::default(),
            names: FxHashMap::default(),
        }
    }

    pub fn pin(&mut self, id: SymbolId) {
        self.pinned.insert(id);
    }

    pub fn is_pinned(&self, id: SymbolId) -> bool {
        self.pinned.contains(&id)
    }

    /// Asks for a new name. The first request for a symbol is the one reported.
    pub fn request(&mut self, id: SymbolId, request: Request) {
        self.requests.entry(id).or_insert(request);
    }

    /// Asks for one particular name for a symbol of the module.
    pub fn request_name(&mut self, id: SymbolId, name: String, request: Request) {
        self.wanted.insert(id, name);
        self.request(id, request);
    }

    /// Asks for a name that differs from that of `rival`, which may be getting a new one too.
    pub fn separate(&mut self, id: SymbolId, rival: Meaning, request: Request) {
        let symbols = &self.module.symbols;
        if let Meaning::Symbol(rival) = rival
            && !symbols[rival].is_global()
            && symbols[rival].is_register() == symbols[id].is_register()
        {
            self.apart.insert(id);
        }
        self.request(id, request);
    }

    /// Gives a symbol a name that was chosen, and is reported, elsewhere.
    pub fn impose(&mut self, id: SymbolId, name: String) {
        self.names.insert(id, name);
    }

    pub fn is_imposed(&self, id: SymbolId) -> bool {
        self.names.contains_key(&id)
    }

    /// Makes the edits, and returns the new names.
    pub fn apply(
        mut self,
        cx: &Context<'_>,
        namer: &mut Namer,
        out: &mut Findings,
    ) -> FxHashMap<SymbolId, String> {
        let module = self.module;
        let mut requests = Vec::from_iter(std::mem::take(&mut self.requests));
        sort::by(&mut requests, |&(id, _)| id);
        let (refused, mut granted): (Vec<_>, Vec<_>) = requests
            .into_iter()
            .filter(|(id, _)| !self.is_imposed(*id))
            .partition(|(id, _)| self.is_pinned(*id));
        for (id, request) in refused {
            request.refused(out, &subject(&module.symbols[id]));
        }
        granted.retain(|(id, request)| {
            let symbol = &module.symbols[*id];
            let is_kept = cx.options.keep_host_names && symbol.is_exported() && symbol.kind != Kind::Function;
            if is_kept {
                exported_rename::withhold(request, &subject(symbol), out);
            }
            !is_kept
        });
        module
            .symbols
            .iter()
            .filter(|symbol| symbol.has_filler)
            .for_each(|symbol| namer.reserve(symbol.name, symbol.range));
        if granted.is_empty() && self.names.is_empty() {
            return self.names;
        }

        // Exported symbols pick first, so that separate modules agree. The rest go in LLVM's order.
        sort::by(&mut granted, |&(id, _)| {
            let symbol = &module.symbols[id];
            4 * usize::from(!symbol.is_global())
                + 2 * usize::from(!symbol.is_exported())
                + usize::from(symbol.is_function())
        });
        let (globals, locals) =
            granted.split_at(granted.partition_point(|&(id, _)| module.symbols[id].is_global()));
        for group in globals
            .chunk_by(|(a, _), (b, _)| module.symbols[*a].is_exported() == module.symbols[*b].is_exported())
        {
            namer.restart();
            for &(id, _) in group {
                let symbol = &module.symbols[id];
                let pick = || {
                    namer.pick(&legalize(symbol.name.strip_prefix(b"%").unwrap_or(symbol.name)), symbol.range)
                };
                self.names.insert(id, self.wanted.remove(&id).unwrap_or_else(pick));
            }
        }
        let followers = self.name_parameters(namer);
        self.name_locals(locals.iter().map(|&(id, _)| id).filter(|id| !followers.contains(id)), namer);

        let uses = self.edit(out);
        for (id, request) in granted.iter().filter(|(id, _)| !followers.contains(id)) {
            request.granted(
                cx,
                out,
                &subject(&module.symbols[*id]),
                &self.names[id],
                uses.get(id).copied().unwrap_or(0),
            );
        }
        self.names
    }

    /// Lets each `f_param_0` follow its renamed `f`, and returns those that did.
    fn name_parameters(&mut self, namer: &mut Namer) -> FxHashSet<SymbolId> {
        let symbols = &self.module.symbols;
        let mut followers = FxHashSet::default();
        let mut picked: FxHashMap<&[u8], String> = FxHashMap::default();
        for prototype in &self.module.prototypes {
            let Some(function) = self.names.get(&prototype.symbol).cloned() else { continue };
            for id in prototype
                .parameters
                .clone()
                .filter(|id| !self.pinned.contains(id) && !self.apart.contains(id))
            {
                let name = symbols[id].name;
                if let Some((_, index)) =
                    split_parameter(name).filter(|(owner, _)| *owner == symbols[prototype.symbol].name)
                {
                    let name = picked
                        .entry(name)
                        .or_insert_with(|| namer.pick(&format!("{function}_param_{index}"), None));
                    self.names.insert(id, name.clone());
                    followers.insert(id);
                }
            }
        }
        followers
    }

    /// Symbols of one old name share one new name, unless they must stay apart.
    fn name_locals(&mut self, locals: impl Iterator<Item = SymbolId>, namer: &mut Namer) {
        let symbols = &self.module.symbols;
        let mut registers = RegisterNames::new(symbols);
        let mut shared: FxHashMap<_, String> = FxHashMap::default();
        for id in locals {
            let symbol = &symbols[id];
            let bare = symbol.name.strip_prefix(b"%").unwrap_or(symbol.name);
            let mut pick = || {
                if symbol.is_register() {
                    registers.pick(bare, symbol)
                } else {
                    namer.pick(&legalize(bare), symbol.range)
                }
            };
            let key = (symbol.name, symbol.range, symbol.is_register().then_some(symbol.function));
            let name = if self.apart.contains(&id) {
                pick()
            } else {
                shared.entry(key).or_insert_with(pick).clone()
            };
            self.names.insert(id, name);
        }
    }

    /// Edits every mention, and counts the uses of each renamed symbol.
    fn edit(&self, out: &mut Findings) -> FxHashMap<SymbolId, usize> {
        let mut texts: Vec<Option<Text>> = vec![None; self.module.symbols.len()];
        for (&id, name) in &self.names {
            let (span, text) = (self.module.symbols[id].span, texts[id].insert(edit::text(name)));
            if !span.is_empty() {
                out.respell(self.module.text, span, text, is_name_byte);
            }
        }
        let mut uses = FxHashMap::default();
        for mention in &self.module.uses {
            if let Some(text) = &texts[mention.symbol()] {
                out.respell(self.module.text, mention.span, text, is_name_byte);
                *uses.entry(mention.symbol()).or_default() +=
                    usize::from(!matches!(mention.role, Role::Marker | Role::Redeclaration));
            }
        }
        uses
    }
}

pub(crate) fn subject<'a>(symbol: &Symbol<'a>) -> Subject<'a> {
    Subject {
        name: symbol.name,
        kind: symbol.described(),
        span: symbol.span,
        is_exported: symbol.is_exported(),
        is_defined: symbol.is_defined,
    }
}

/// The `%r_` names in each function, and outside them.
struct RegisterNames {
    taken: FxHashMap<Option<u32>, NameSet>,
    /// The last suffix that each name needed, so that a long run of one name stays linear.
    suffixes: FxHashMap<(Option<u32>, String), usize>,
}

impl RegisterNames {
    fn new(symbols: &[Symbol<'_>]) -> Self {
        let mut taken: FxHashMap<Option<u32>, NameSet> = FxHashMap::default();
        for symbol in symbols.iter().filter(|symbol| symbol.starts_with(REGISTER_PREFIX)) {
            taken.entry(symbol.function).or_default().insert(symbol.name, symbol.range);
        }
        Self { taken, suffixes: FxHashMap::default() }
    }

    fn pick(&mut self, bare: &[u8], symbol: &Symbol<'_>) -> String {
        let wanted = format!("{REGISTER_PREFIX}{}", clean(bare));
        let is_taken = |name: &str| {
            [None, symbol.function]
                .iter()
                .filter_map(|owner| self.taken.get(owner))
                .any(|set| set.overlaps(name.as_bytes(), symbol.range))
        };
        let mut name = wanted.clone();
        while is_taken(&name) {
            let suffix = self.suffixes.entry((symbol.function, wanted.clone())).or_default();
            *suffix += 1;
            // The stem of a range must not end in a digit.
            name = format!("{wanted}_{suffix}{}", if symbol.range.is_some() { "_" } else { "" });
        }
        self.taken.entry(symbol.function).or_default().insert(name.as_bytes(), symbol.range);
        name
    }
}
