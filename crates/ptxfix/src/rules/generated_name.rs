use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::findings::Context;
use crate::ir::rename::{Choice, Plan};
use crate::ir::{Function, Kind, Module, Name, Role, SymbolId};
use crate::naming::{FILLER, split_index, split_parameter};
use crate::renaming::Request;
use crate::report::Severity;

pub(crate) const RULE: RuleId = "generated-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A name that llc also generates",
    repairs: true,
    rejection: "State space mismatch between instruction and address in instruction 'ld'",
    explanation: "llc names parameters `f_param_0` and `func_retval0`, a call's values `param0` and `retval0`, the stack \
        frame `__local_depot0` and blocks `$L__BB0_1`, without looking at the module's own names. Inside a function, \
        the generated name hides the module's. ptxas then fails, or silently takes the wrong address.\n\n\
        The module's symbol gets `_$_` in front. An exported one is renamed only where a use of it is hidden. An \
        unnamed function with parameters gets a name too, because llc 14 and 16 spell those parameters in two ways.",
    example: ir_example!(
        "@scale_param_0 = internal addrspace(1) global i32 5

define ptx_kernel void @scale(ptr %out) {
  %v = load volatile i32, ptr addrspace(1) @scale_param_0
  store i32 %v, ptr %out
  ret void
}
"
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, plan: &mut Plan<'_, '_>) {
    if !cx.runs(RULE) {
        return;
    }
    name_unnamed_functions(cx, plan);
    // A function's new name gives its parameters new names, which may hide something else.
    for _ in 0..8 {
        let hidden: Vec<(SymbolId, bool)> = {
            let mut judge = Judge { cx, plan, module: plan.module, callers: None, by_name: None };
            (0..plan.module.symbols.len()).filter_map(|id| Some((id, judge.verdict(id)?))).collect()
        };
        let mut is_settled = true;
        for (id, is_needed) in hidden {
            let symbol = &plan.module.symbols[id];
            if is_needed || symbol.is_local() && !symbol.is_kernel && !cx.options.minimal {
                let wanted =
                    format!("{FILLER}{}", String::from_utf8_lossy(plan.final_name(id).unwrap_or_default()));
                let request = match plan.choices[id].take() {
                    Some(earlier) if !is_needed => earlier.request,
                    _ => Request::new(
                        RULE,
                        Severity::of_edit(is_needed),
                        "has a name that llc also generates",
                        if is_needed { ", and that one hides it" } else { "" },
                    ),
                };
                plan.choices[id] = Some(Choice { name: plan.namer.pick(&wanted, None), request });
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
}

fn name_unnamed_functions(cx: &Context<'_>, plan: &mut Plan<'_, '_>) {
    for function in
        plan.module.functions.iter().filter(|function| function.parameters > 0 && cx.llc.may_predate(19))
    {
        if let Name::Number(number) = plan.module.symbols[function.symbol].name {
            let request = Request::new(
                RULE,
                Severity::Error,
                "has no name",
                ", so llc 14 and 16 declare its parameters under one name and use them under another",
            );
            plan.choices[function.symbol] =
                Some(Choice { name: plan.namer.pick(&format!("{FILLER}{number}"), None), request });
        }
    }
}

struct Judge<'j> {
    cx: &'j Context<'j>,
    plan: &'j Plan<'j, 'j>,
    module: &'j Module<'j>,
    /// The functions that call something other than an intrinsic.
    callers: Option<FxHashSet<u32>>,
    /// Each function's body by its final name, and the number of unnamed symbols.
    by_name: Option<(FxHashMap<&'j [u8], usize>, u32)>,
}

impl<'j> Judge<'j> {
    /// Nothing where llc never generates the symbol's name. Otherwise, whether it hides a use here.
    fn verdict(&mut self, id: SymbolId) -> Option<bool> {
        let (module, llc) = (self.module, self.cx.llc);
        let (name, symbol) = (self.plan.final_name(id)?, &module.symbols[id]);
        let users = || symbol.uses().filter_map(|reference| reference.function);
        let is_used_in =
            |hides: &dyn Fn(&Function) -> bool| users().any(|index| hides(&module.functions[index as usize]));
        // `ptxas -c` crashes on a parameter that has any function's name.
        let can_crash = symbol.kind() == Kind::Function && self.cx.options.relocatable;
        if let Some((owner, index)) = split_parameter(name) {
            let &body =
                self.names().0.get(owner).filter(|&&body| index < module.functions[body].parameters)?;
            return Some(can_crash || users().any(|user| user as usize == body));
        }
        let is_called = || symbol.references.iter().any(|reference| reference.role == Role::Callee);
        match split_index(name) {
            None => (name == b"temp_param_reg" && llc.may_predate(19)).then(is_called),
            Some((b"func_retval", 0)) if can_crash => {
                Some(module.functions.iter().any(|function| function.returns_value))
            }
            Some((b"func_retval", 0)) => Some(is_used_in(&|function| function.returns_value)),
            Some((b"__local_depot", _)) => Some(is_used_in(&|function| function.has_alloca)),
            Some((b"param" | b"retval", _)) if symbol.kind() == Kind::Function && is_called() => Some(true),
            Some((b"param" | b"retval", _)) if can_crash => Some(!self.callers().is_empty()),
            // 22 takes an argument's address inside the call's own block.
            Some((b"param" | b"retval", _)) => {
                Some(llc.may_reach(22) && users().any(|user| self.callers().contains(&user)))
            }
            Some((b"__unnamed_", number)) => (1..=self.names().1).contains(&number).then_some(true),
            Some((stem, _)) => {
                let (label, _) = split_index(stem.strip_suffix(b"_")?)?;
                (label == b"LBB" && llc.may_predate(16) || label == b"$L__BB" && llc.may_reach(16))
                    .then_some(llc.may_predate(19))
            }
        }
    }

    fn names(&mut self) -> &(FxHashMap<&'j [u8], usize>, u32) {
        let (plan, module) = (self.plan, self.module);
        self.by_name.get_or_insert_with(|| {
            let bodies = module
                .functions
                .iter()
                .enumerate()
                .filter_map(|(index, function)| Some((plan.final_name(function.symbol)?, index)));
            (
                bodies.collect(),
                (0..module.symbols.len()).filter(|&id| plan.final_name(id).is_none()).count() as u32,
            )
        })
    }

    fn callers(&mut self) -> &FxHashSet<u32> {
        self.callers.get_or_insert_with(|| {
            let callees = self.module.symbols.iter().filter(|symbol| !symbol.shown().starts_with(b"llvm."));
            callees
                .flat_map(|symbol| &symbol.references)
                .filter(|reference| reference.role == Role::Callee)
                .filter_map(|call| call.function)
                .collect()
        })
    }
}
