use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::SymbolId;
use crate::analysis::ir::{Function, Kind, Module, Name, Role};
use crate::fix::Context;
use crate::fix::names::Plan;
use crate::fix::names::Request;
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::target::names::{FILLER, split_index, split_parameter};
use crate::text::lossy;

pub(crate) const RULE: Rule = Rule {
    id: "generated-name",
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
    explains: &[],
    may_explain: &[messages::WRONG_BINDING, messages::DUPLICATE],
    checks: &[(Phase::Names, Check::Ir(check))],
};

fn check(pass: &mut IrPass<'_, '_>) {
    const MOST_ROUNDS: usize = 8;
    let (cx, module, plan) = (pass.cx, pass.module, &mut pass.plan);
    name_unnamed_functions(cx, module, plan);
    // A function's new name gives its parameters new names, which may hide something else.
    for _ in 0..MOST_ROUNDS {
        let mut judge = Judge { cx, plan, module, callers: None, by_name: None };
        let mut hidden: Vec<(SymbolId, bool)> =
            (0..module.symbols.len()).filter_map(|id| Some((id, judge.verdict(id)?))).collect();
        // Under `--minimal`, a request that is not granted would pass for a name that llc gives.
        hidden.retain(|&(id, is_needed)| {
            is_needed || module.symbols[id].is_local() && !module.symbols[id].is_kernel && !cx.options.minimal
        });
        if hidden.is_empty() {
            break;
        }
        for (id, is_needed) in hidden {
            let wanted = format!("{FILLER}{}", lossy(plan.name_in_ptx(module, id).unwrap_or_default()));
            let consequence = if is_needed { ", and that one hides it" } else { "" };
            let own = Request::new(
                RULE.id,
                Severity::of_edit(is_needed),
                "has a name that llc also generates",
                consequence,
            );
            let request = plan.requests.remove(&id).filter(|_| !is_needed).unwrap_or(own);
            plan.requests.insert(id, request.to(plan.namer.pick(&wanted, None)));
        }
    }
}

fn name_unnamed_functions(cx: &Context<'_>, module: &Module<'_>, plan: &mut Plan) {
    for function in
        module.functions.iter().filter(|function| function.parameters > 0 && cx.llc.may_predate(19))
    {
        if let Name::Number(number) = module.symbols[function.symbol].name {
            let consequence =
                ", so llc 14 and 16 declare its parameters under one name and use them under another";
            let name = plan.namer.pick(&format!("{FILLER}{number}"), None);
            plan.request(
                function.symbol,
                Request::new(RULE.id, Severity::Error, "has no name", consequence).to(name),
            );
        }
    }
}

struct Judge<'j> {
    cx: &'j Context<'j>,
    plan: &'j Plan,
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
        let (name, symbol) = (self.plan.name_in_ptx(module, id)?, &module.symbols[id]);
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
        let is_called = || symbol.has(Role::Callee);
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
            let bodies =
                module.functions.iter().enumerate().filter_map(|(index, function)| {
                    Some((plan.name_in_ptx(module, function.symbol)?, index))
                });
            (
                bodies.collect(),
                (0..module.symbols.len()).filter(|&id| plan.name_in_ptx(module, id).is_none()).count() as u32,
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
