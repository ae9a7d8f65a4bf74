//! Where each pointer may come from: the stack, or any other memory.
//!
//! Each value, parameter and result is a node, and two facts flow along the edges between them: that it may be an
//! address on the stack, and that it may be any other. A stack variable whose address goes nowhere is a node too. The
//! rest of the stack is one node, and all other memory is one more. A function is lowered only once a stack address
//! reaches it, so the cost does not grow with the rest of the module.

use ptxfix_ir::{LocalId, LocalKind};
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Opcode, Owner, Scalar, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stack::StackTests;
use super::{Body, InstructionRef, Module, Role};
use crate::cores;

/// Where an address may lie.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    Stack,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A function's index, and one of its locals. The parameters are the first ones.
    Local(u32, LocalId),
    /// What is stored in the `alloca` that is such a local.
    Variable(u32, LocalId),
    Result(u32),
    /// What is stored in one kind of memory.
    Contents(Memory),
    /// The arguments and the results of all calls through a pointer.
    Indirect,
    /// Any value that is no local, such as a global's address.
    Constant,
}

#[derive(Default)]
struct Flow {
    edges: FxHashMap<Node, Vec<Node>>,
    /// The edges that exist only if a node may be an address in some memory.
    guarded: FxHashMap<(Node, Memory), Vec<(Node, Node)>>,
    facts: FxHashSet<(Node, Memory)>,
    /// What is known and has not yet flowed on.
    pending: Vec<(Node, Memory)>,
    /// The functions whose edges are here.
    traced: FxHashSet<u32>,
}

impl Module<'_> {
    /// Finds the facts for the functions that a stack address reaches.
    pub(super) fn origins(&self, has_other_callers: bool) -> FxHashSet<(Node, Memory)> {
        let all = || 0..self.functions.len() as u32;
        let callers = |index: u32| {
            self.symbols[self.functions[index as usize].symbol].uses().filter_map(|call| call.function)
        };
        let has_stack = |&index: &u32| {
            let function = &self.functions[index as usize];
            let is_copy = |attribute: &Attribute| attribute.word.text == "byval";
            has_other_callers
                || [Opcode::Alloca, Opcode::VaArg].into_iter().any(|opcode| function.summary.has(opcode))
                || function.statement.attributes.iter().any(is_copy)
        };
        let spread = |flow: &mut Flow, mut reached: Vec<u32>| {
            while !reached.is_empty() || !flow.pending.is_empty() {
                reached.retain(|&index| flow.traced.insert(index));
                let spans =
                    Vec::from_iter(reached.iter().map(|&index| self.functions[index as usize].summary.span));
                let trace = |spans: &[Span]| {
                    let mut own = Flow::default();
                    for body in self.lower(spans.iter().copied()) {
                        let function = body.function.unwrap_or_default();
                        let tests = StackTests::new(self, &body);
                        Tracer { module: self, body: &body, function, tests, flow: &mut own }
                            .trace(has_other_callers);
                    }
                    own
                };
                let batches = cores::in_batches(&spans, |span| span.len(), trace);
                batches.into_iter().for_each(|traced| flow.absorb(traced));
                reached.clear();
                flow.solve(|node| match node {
                    Node::Local(function, _) => reached.push(function),
                    Node::Result(function) => reached.extend(callers(function)),
                    Node::Contents(Memory::Other) | Node::Indirect => reached.extend(all()),
                    _ => {}
                });
            }
        };
        let unknown =
            [Node::Constant, Node::Indirect, Node::Contents(Memory::Stack), Node::Contents(Memory::Other)];
        let mut flow = Flow { pending: unknown.map(|node| (node, Memory::Other)).into(), ..Flow::default() };
        spread(&mut flow, all().filter(has_stack).collect());
        // What the other functions pass or return is no stack address.
        for index in all() {
            if !flow.traced.contains(&index) {
                flow.pending.push((Node::Result(index), Memory::Other));
            } else if callers(index).any(|caller| !flow.traced.contains(&caller)) {
                let parameters = 0..self.functions[index as usize].header.parameters.len();
                flow.pending.extend(parameters.map(|id| (Node::Local(index, id), Memory::Other)));
            }
        }
        spread(&mut flow, Vec::new());
        flow.facts
    }
}

impl Flow {
    fn connect(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(to);
        let known =
            [Memory::Stack, Memory::Other].into_iter().filter(|&memory| self.facts.contains(&(from, memory)));
        self.pending.extend(known.map(|memory| (to, memory)));
    }

    fn connect_if(&mut self, fact: (Node, Memory), (from, to): (Node, Node)) {
        if self.facts.contains(&fact) {
            self.connect(from, to)
        } else {
            self.guarded.entry(fact).or_default().push((from, to))
        }
    }

    /// Takes over the edges and the pending facts of some functions that were traced apart.
    fn absorb(&mut self, Self { edges, guarded, pending, .. }: Self) {
        edges.into_iter().for_each(|(from, all)| all.into_iter().for_each(|to| self.connect(from, to)));
        let guarded = guarded.into_iter();
        guarded.for_each(|(fact, all)| all.into_iter().for_each(|edge| self.connect_if(fact, edge)));
        self.pending.extend(pending);
    }

    /// Lets the pending facts flow on, and tells `on_stack` of each node that turns out to hold a stack address.
    fn solve(&mut self, mut on_stack: impl FnMut(Node)) {
        while let Some(fact @ (node, memory)) = self.pending.pop() {
            if self.facts.insert(fact) {
                self.pending.extend(self.edges.get(&node).into_iter().flatten().map(|&next| (next, memory)));
                let enabled = self.guarded.remove(&fact).into_iter().flatten();
                enabled.for_each(|(from, to)| self.connect(from, to));
                if memory == Memory::Stack {
                    on_stack(node);
                }
            }
        }
    }
}

/// Adds the edges of one function.
struct Tracer<'t> {
    module: &'t Module<'t>,
    body: &'t Body,
    function: u32,
    tests: StackTests,
    flow: &'t mut Flow,
}

/// Whether a value of some type can hold an address.
fn can_hold_address(ty: &Type) -> bool {
    !matches!(ty, Type::Value(Scalar::Int(..64), None) | Type::Void | Type::Label | Type::Metadata)
        && !matches!(ty, Type::Value(scalar, _) if scalar.is_float())
}

impl Tracer<'_> {
    fn trace(&mut self, has_other_callers: bool) {
        let (body, function) = (self.body, &self.module.functions[self.function as usize]);
        let symbol = &self.module.symbols[function.symbol];
        let is_pointed_to = symbol.uses().any(|mention| mention.role != Role::Callee);
        if is_pointed_to {
            self.flow.connect(Node::Result(self.function), Node::Indirect);
            if function.header.signature.is_variadic() {
                self.flow.connect(Node::Indirect, Node::Contents(Memory::Stack));
            }
        }
        for id in (0..body.locals.len()).take_while(|&id| body.locals[id].kind == LocalKind::Parameter) {
            let parameter = Node::Local(self.function, id);
            if function.statement.attribute(Owner::Parameter(id as u32), "byval").is_some() {
                self.flow.pending.push((parameter, Memory::Stack));
            } else if !symbol.is_local() || symbol.is_kernel || is_pointed_to {
                let source = if is_pointed_to && !symbol.is_kernel { Node::Indirect } else { Node::Constant };
                self.flow.connect(source, parameter);
                let is_open = has_other_callers && !symbol.is_local() && !symbol.is_kernel;
                self.flow.pending.extend(is_open.then_some((parameter, Memory::Stack)));
            }
        }
        let variables = Vec::from_iter((0..body.locals.len()).map(|id| self.is_variable(id)));
        body.instructions().for_each(|instruction| self.instruction(instruction, &variables));
    }

    /// Whether a local is an `alloca` that is only loaded from and stored to.
    fn is_variable(&self, id: LocalId) -> bool {
        let LocalKind::Result(index) = self.body.locals[id].kind else { return false };
        self.body.instruction(index).is_some_and(|own| own.opcode == Opcode::Alloca)
            && self.module.accesses_of(self.body, id).is_some()
    }

    fn node(&self, value: &Value) -> Node {
        self.body.local_of(value).map_or(Node::Constant, |id| Node::Local(self.function, id))
    }

    /// Adds the edge that `edge` makes of the node for each memory that an address may lie in.
    fn access(&mut self, address: &Value, variables: &[bool], edge: impl Fn(Node) -> (Node, Node)) {
        if let Some(id) = self.body.local_of(address).filter(|&id| variables[id]) {
            let (from, to) = edge(Node::Variable(self.function, id));
            return self.flow.connect(from, to);
        }
        for memory in [Memory::Stack, Memory::Other] {
            self.flow.connect_if((self.node(address), memory), edge(Node::Contents(memory)));
        }
    }

    fn load(&mut self, address: &Value, variables: &[bool], result: Option<Node>) {
        result.into_iter().for_each(|own| self.access(address, variables, |contents| (contents, own)));
    }

    fn instruction(&mut self, instruction: InstructionRef<'_>, variables: &[bool]) {
        let (body, operands) = (self.body, &instruction.instruction.operands);
        let result =
            instruction.local().filter(|&id| body.locals[id].ty.as_ref().is_none_or(can_hold_address));

        let result = result.map(|id| Node::Local(self.function, id));
        let mut sources = Vec::new();
        match (instruction.opcode, &operands[..]) {
            (Opcode::Alloca, _) => self.flow.pending.extend(result.map(|own| (own, Memory::Stack))),
            (Opcode::Store, [value, address])
            | (Opcode::AtomicRmw | Opcode::CmpXchg, [address, .., value])
                if can_hold_address(&value.ty) =>
            {
                let value = self.node(&value.value);
                self.access(&address.value, variables, |contents| (value, contents));
                self.load(&address.value, variables, result);
            }
            (Opcode::Load, [address]) => self.load(&address.value, variables, result),
            (Opcode::Ret, [value]) => self.flow.connect(self.node(&value.value), Node::Result(self.function)),
            (Opcode::Call | Opcode::Invoke | Opcode::CallBr, _) => {
                sources = self.call(instruction, variables)
            }
            (Opcode::GetElementPtr, [base, ..]) => sources.push(self.node(&base.value)),
            (Opcode::VaArg, _) => sources.push(Node::Contents(Memory::Stack)),
            // An address in global or shared memory is not on the stack.
            (Opcode::AddrSpaceCast, [from]) if !matches!(from.ty.address_space(), None | Some(0 | 5)) => {
                sources.push(Node::Constant)
            }
            _ => {
                let addresses = operands.iter().filter(|operand| can_hold_address(&operand.ty));
                sources.extend(addresses.map(|operand| self.node(&operand.value)));
                sources.extend(sources.is_empty().then_some(Node::Constant));
            }
        }
        result.into_iter().for_each(|own| sources.iter().for_each(|&source| self.flow.connect(source, own)));
    }

    /// Passes the arguments on, and gives the nodes that the result comes from.
    fn call(&mut self, call: InstructionRef<'_>, variables: &[bool]) -> Vec<Node> {
        let node = |value| if self.tests.deny(call, value) { Node::Constant } else { self.node(value) };
        let (module, arguments) =
            (self.module, Vec::from_iter(call.operands.iter().map(|argument| node(&argument.value))));
        const COPIES: [&str; 4] = ["llvm.memcpy", "llvm.memmove", "memcpy", "memmove"];
        let callee = module.callee(&call);
        let defined = callee.and_then(|callee| callee.declaration.as_ref()?.body);
        if let Some(index) = defined {
            let parameters = module.functions[index].header.signature.parameters.iter();
            let fixed = parameters.take_while(|ty| **ty != Type::Variadic).count();
            for (position, argument) in arguments.into_iter().enumerate() {
                let is_copy = call.statement.attribute(Owner::Parameter(position as u32), "byval").is_some();
                match is_copy {
                    true => self.access(&call.operands[position].value, variables, |contents| {
                        (contents, Node::Contents(Memory::Stack))
                    }),
                    false if position < fixed => {
                        self.flow.connect(argument, Node::Local(index as u32, position))
                    }
                    false => self.flow.connect(argument, Node::Contents(Memory::Stack)),
                }
            }
            return vec![Node::Result(index as u32)];
        }
        match (callee.filter(|callee| !callee.is_defined()), &call.operands[..]) {
            (Some(callee), [to, from, ..]) if COPIES.iter().any(|name| callee.starts_with(name)) => {
                // No local has this index, so the node is free to stand for what is copied.
                let copied = Node::Variable(self.function, self.body.locals.len() + call.index);
                self.access(&from.value, variables, |contents| (contents, copied));
                self.access(&to.value, variables, |contents| (copied, contents));
            }
            (None, _) => {
                arguments.into_iter().for_each(|argument| self.flow.connect(argument, Node::Indirect));
                return vec![Node::Indirect];
            }
            _ => {}
        }
        // An extern may give back any of its arguments.
        arguments.into_iter().chain([Node::Constant]).collect()
    }
}
