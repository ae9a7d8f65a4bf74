use ptxfix_isa::Class;

use crate::analysis::ptx::{
    Argument, Call, Declared, Kind, Module, Named, Passing, Prototype, Space, Table, holds, takes_literal,
};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "call-mismatch",
    title: "A call that does not match its callee",
    repairs: false,
    rejection: "Call has wrong number of parameters",
    explanation: "A call needs as many arguments and results as its callee has, each with the callee's type. An array \
        needs the same size and alignment. An argument is a register, a constant or a `.param` variable of the caller's \
        body. A call through a register names a `.callprototype` or `.calltargets` last, and is held against that.",
    example: ptx_example!(
        ".func note(.param .b32 what, .param .b32 where)
{
	ret;
}

.visible .entry work()
{
	.param .b32 what;
	st.param.b32 [what], 1;
	call note, (what);
	ret;
}
"
    ),
    options: "",
    messages: &[
        &[
            "Call has wrong number of parameters",
            "of argument does not match formal parameter",
            "Call argument",
            "cannot be used as argument to call",
            "Call target not recognized",
            "Inconsistent state space",
            "for instruction 'call'",
            "of instruction 'call'",
        ],
        messages::SYNTAX,
    ],
    checks: &[(Phase::Checks, Check::PtxAndAsm(check))],
};

/// What a call has to match.
struct Callee {
    /// The name of the function, or the label of the prototype.
    at: Span,
    results: Vec<Declared>,
    parameters: Vec<Declared>,
}

impl Callee {
    fn new(module: &Module, header: &Prototype) -> Self {
        let [results, parameters] = [&header.results, &header.parameters]
            .map(|ids| module.symbols[ids.clone()].iter().map(Declared::of).collect());
        Self { at: module.symbols[header.symbol].span, results, parameters }
    }
}

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    if module.calls.is_empty() || !pass.has_table() || module.is_broken() {
        return;
    }
    let called = FxHashSet::from_iter(module.calls.iter().map(|call| call.callee.name.of(module.text)));
    let mut headers: FxHashMap<&[u8], Vec<Callee>> = FxHashMap::default();
    for header in module.prototypes.iter().filter(|header| header.kind == Kind::Function) {
        let name = module.symbols[header.symbol].name;
        if called.contains(name) || !module.tables.is_empty() {
            headers.entry(name).or_default().push(Callee::new(module, header));
        }
    }
    for call in &module.calls {
        // Where a function's headers disagree, `prototype-conflict` says so, and one of them has to do.
        let against = |name: Span| {
            let faults =
                headers.get(name.of(module.text))?.iter().map(|callee| mismatch(module, call, callee));
            faults.collect::<Option<Vec<_>>>()?.pop()
        };
        let table = call.table.and_then(|table| module.tables.get_key_value(&table.named.declared()?.at));
        let fault = wrong_target(module, call).or_else(|| match table {
            None if call.table.is_some() => None,
            None => against(call.callee.name),
            Some((_, Table::Labels)) => None,
            Some((_, Table::Functions(names))) => names.iter().find_map(|&name| against(name)),
            Some((&at, Table::Prototype { results, parameters })) => mismatch(
                module,
                call,
                &Callee { at, results: results.clone(), parameters: parameters.clone() },
            ),
        });
        fault.into_iter().for_each(|finding| _ = pass.out.add(finding));
    }
}

/// What is wrong with the callee or the table, whatever the arguments are.
fn wrong_target(module: &Module, call: &Call) -> Option<Finding> {
    const FORM: &str = "write `call (result), callee, (arguments)`";
    if matches!(call.callee.named, Named::Sink | Named::Literal(_) | Named::Special(..)) {
        return Some(RULE.error(call.callee.name, "the call names no function").advise(FORM));
    }
    if let Some(surplus) = call.surplus {
        return Some(RULE.error(surplus, "a call has no such operand").advise(FORM));
    }
    let (callee, name) = (call.callee.named.declared()?, call.callee.name.of(module.text));
    let is_pointer = matches!(callee.layout.of_type.class(), Class::Bits | Class::Integer)
        && callee.layout.of_type.bits() >= 32;
    let label = call.table.filter(|table| match table.named {
        Named::Declared(found, _) if found.kind == Kind::Label => {
            matches!(module.tables.get(&found.at), None | Some(Table::Labels))
        }
        Named::Declared(found, _) => found.layout.length.is_none(),
        other => matches!(other, Named::Literal(_)),
    });
    let (at, fault) = match (callee.kind, call.table) {
        (Kind::Function | Kind::Kernel, None) => return None,
        (Kind::Function | Kind::Kernel, Some(_)) => {
            (call.callee.name, "is a function, so its call ends with the arguments")
        }
        (Kind::Register, None) => {
            (call.callee.name, "is a register, so its call needs a `.callprototype` as the last operand")
        }
        (Kind::Register, Some(_)) if is_pointer => {
            (label?.name, "is no `.callprototype` and no list of functions")
        }
        _ => (call.callee.name, "is no function and cannot hold the address of one"),
    };
    Some(RULE.error(at, format!("{} {fault}", quoted(at.of(module.text)))).about(name))
}

fn mismatch(module: &Module, call: &Call, callee: &Callee) -> Option<Finding> {
    let name = callee.at.of(module.text);
    let finding =
        |at: Span, message: String| Some(RULE.error(at, message).about(name).declared_at(callee.at));
    // The array that takes the rest of a variadic call may be left out.
    let is_variadic = callee.parameters.last().is_some_and(|last| last.layout.length == Some(0));
    let lists = [
        ("argument", &call.arguments, &callee.parameters, is_variadic),
        ("result", &call.results, &callee.results, false),
    ];
    for (kind, given, wanted, may_lack_one) in lists {
        if given.len() != wanted.len() && !(may_lack_one && given.len() + 1 == wanted.len()) {
            let has = counted(given.len(), kind);
            let message = format!("the call has {has}, and {} has {}", quoted(name), wanted.len());
            return finding(call.callee.name, message);
        }
        for ((argument, parameter), number) in given.iter().zip(wanted).zip(1..) {
            if let Some(fault) = fault(argument, parameter, kind == "result", name) {
                let message = format!("{kind} {number}, {}, {fault}", quoted(argument.name.of(module.text)));
                return finding(argument.name, message);
            }
        }
    }
    None
}

fn fault(argument: &Argument, parameter: &Declared, is_result: bool, callee: &[u8]) -> Option<String> {
    let wanted = parameter.layout;
    let differs =
        |is: String, needed: String| Some(format!("{is}, and {} has {needed} there", quoted(callee)));
    let given = match argument.named {
        Named::Declared(found, None) if found.kind == Kind::Register => found.layout,
        Named::Declared(found, None)
            if found.kind == Kind::Variable(Space::Param) && found.passing == Passing::None =>
        {
            found.layout
        }
        Named::Literal(literal) => {
            let fits = takes_literal(wanted.of_type, literal) || wanted.of_type.class() == Class::Bits;
            let is = if literal.is_float() { "is a float" } else { "is an integer" };
            return differs(is.to_owned(), format!("`{wanted}`"))
                .filter(|_| !fits || wanted.length.is_some());
        }
        Named::Undeclared | Named::Anything | Named::Special(_, None) => return None,
        Named::Sink if is_result => return None,
        _ => {
            return Some(format!(
                "is no register and no `.param` variable of the body, so {} cannot have it",
                quoted(callee)
            ));
        }
    };
    let fits = match (given.length, wanted.length) {
        (None, None) => holds(given.of_type, wanted.of_type, false) && given.lanes == wanted.lanes,
        (Some(_), Some(length)) => length == 0 || given.bytes() == wanted.bytes(),
        _ => false,
    };
    if !fits {
        return differs(format!("is `{given}`"), format!("`{wanted}`"));
    }
    let is_in_memory = argument
        .named
        .declared()
        .is_some_and(|found| found.kind == parameter.kind && found.kind != Kind::Register);
    let is_misaligned = is_in_memory && given.alignment != wanted.alignment && wanted.length != Some(0);
    is_misaligned.then(|| {
        differs(format!("has `.align {}`", given.alignment), format!("`.align {}`", wanted.alignment))
    })?
}
