//! Names and renames the symbols of PTX.

use ptxfix_syntax::ptx::lex::is_name_byte;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Plan, Renaming, Request, Subject, Symbols};
use crate::analysis::SymbolId;
use crate::analysis::asm::Asm;
use crate::analysis::namer::{NameSet, Namer};
use crate::analysis::ptx::{Meaning, Module, Prototype, Role, Symbol};
use crate::fix::Context;
use crate::toolchain::names::{clean, legalize, split_parameter};

/// GCC's prefix. No special register starts with it.
const REGISTER_PREFIX: &str = "%r_";

impl Plan {
    pub fn for_ptx(cx: &Context, module: &Module) -> Self {
        let mut namer = Namer::default();
        reserve(module, &mut namer);
        Self::new(cx, namer, module.uncertain())
    }

    /// Goes on from the plan for the IR, which has renamed its own symbols in the asm too.
    pub fn for_asm(asm: &Asm, ir: &Self) -> Self {
        let around = asm.text.around.iter().enumerate();
        let names = around.filter_map(|(id, (in_ir, _))| Some((id, ir.names.get(in_ir)?.clone()))).collect();
        Self { namer: ir.namer.clone(), uncertain: asm.uncertain.clone(), names, ..Self::default() }
    }

    /// Asks for a name that differs from that of `rival`, which may be getting a new one too.
    pub fn separate(&mut self, module: &Module, id: SymbolId, rival: Meaning, request: Request) {
        let is_alike =
            |rival: &Symbol| !rival.is_global() && rival.is_register() == module.symbols[id].is_register();
        let is_apart = matches!(rival, Meaning::Symbol(rival) if is_alike(&module.symbols[rival]));
        self.request(id, Request { is_apart, ..request });
    }
}

/// Keeps a new name from being a declared one, or one that an unrelated, undeclared name would then be taken for.
pub(super) fn reserve(module: &Module, namer: &mut Namer) {
    module.like_new_names.iter().for_each(|&(name, range)| namer.reserve(name, range));
    let mut strays = module.undeclared.iter().filter(|found| found.role != Role::Debug).peekable();
    if strays.peek().is_none() {
        return;
    }
    let declared: FxHashSet<&[u8]> = module.symbols.iter().map(|symbol| symbol.name).collect();
    for found in strays.filter(|found| !declared.contains(found.span.of(module.text))) {
        // Inline asm may spell the name that an exported symbol is about to get.
        if found.asm.is_none() || found.fault(module.text).is_some() {
            namer.reserve(clean(found.span.of(module.text)).as_bytes(), None);
        }
    }
}

/// A local's old name, its range, and for a register its function.
type Namesake<'m> = (&'m [u8], Option<u32>, Option<Option<u32>>);

pub(crate) struct PtxSymbols<'m> {
    module: &'m Module<'m>,
    /// Sorted by their function.
    prototypes: Vec<&'m Prototype>,
    registers: Option<RegisterNames>,
    /// Locals of one old name share one new name, unless they must stay apart.
    shared: FxHashMap<Namesake<'m>, String>,
}

impl<'m> PtxSymbols<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let mut prototypes: Vec<&Prototype> = module.prototypes.iter().collect();
        prototypes.sort_by_cached_key(|found| found.symbol);
        Self { module, prototypes, registers: None, shared: FxHashMap::default() }
    }

    fn respell(&self, id: SymbolId, name: &str, renaming: &mut Renaming) {
        let mentions = self.module.uses_of(id).map(|found| found.span);
        let tokens = mentions.chain([self.module.symbols[id].span]);
        renaming.fix.respell(self.module.text, tokens, name, is_name_byte);
        renaming.names.push((id, name.to_owned()));
    }
}

impl Symbols for PtxSymbols<'_> {
    fn count(&self) -> usize {
        self.module.symbols.len()
    }

    fn subject(&self, id: SymbolId) -> Subject<'_> {
        let symbol = &self.module.symbols[id];
        Subject {
            name: symbol.name.into(),
            kind: symbol.described(),
            span: symbol.span,
            is_exported: symbol.is_exported(),
            is_defined: symbol.is_defined,
        }
    }

    /// Exported symbols pick first, so that separate modules agree. The rest go in LLVM's order.
    fn rank(&self, id: SymbolId) -> u8 {
        let symbol = &self.module.symbols[id];
        let is_private = u8::from(!symbol.is_exported());
        4 * u8::from(!symbol.is_global()) + 2 * is_private + u8::from(symbol.is_function())
    }

    fn pick(&mut self, id: SymbolId, plan: &mut Plan) -> String {
        let (symbols, symbol) = (&self.module.symbols, &self.module.symbols[id]);
        let (bare, is_own) =
            (symbol.name.strip_prefix(b"%").unwrap_or(symbol.name), symbol.is_global() || plan.is_apart(id));
        let mut pick = || match symbol.is_register() {
            true => self.registers.get_or_insert_with(|| RegisterNames::new(symbols)).pick(bare, symbol),
            false => plan.namer.pick(&legalize(bare), symbol.range),
        };
        let namesake = (symbol.name, symbol.range, symbol.is_register().then_some(symbol.function));
        if is_own { pick() } else { self.shared.entry(namesake).or_insert_with(pick).clone() }
    }

    /// Each `f_param_0` follows its `f`.
    fn renaming(&self, id: SymbolId, name: &str, plan: &mut Plan) -> Renaming {
        let uses =
            self.module.uses_of(id).filter(|found| !matches!(found.role, Role::Marker | Role::Redeclaration));
        let mut renaming = Renaming { uses: uses.count(), ..Renaming::default() };
        self.respell(id, name, &mut renaming);

        let (symbols, mut picked) = (&self.module.symbols, FxHashMap::default());
        let own = self.prototypes[self.prototypes.partition_point(|found| found.symbol < id)..].iter();
        for parameter in own.take_while(|found| found.symbol == id).flat_map(|found| found.parameters.clone())
        {
            let old = symbols[parameter].name;
            if let Some((_, index)) = split_parameter(old).filter(|(owner, _)| *owner == symbols[id].name)
                && !plan.uncertain.contains(&parameter)
                && !plan.is_apart(parameter)
            {
                let entry = picked.entry(old);
                let new = entry.or_insert_with(|| plan.namer.pick(&format!("{name}_param_{index}"), None));
                self.respell(parameter, new, &mut renaming);
            }
        }
        renaming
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

    fn pick(&mut self, bare: &[u8], symbol: &Symbol) -> String {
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
