//! The edits that send one call down its route.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Instruction, Signature, Type};

use super::redirect::{Redirects, Route};
use crate::analysis::ir::{Call, Module};
use crate::fix::builder::{Builder, Value};
use crate::fix::{Fix, Piece};

impl Redirects<'_> {
    /// Points one mention at the route. `call` is the call that it is the callee of, if it is one.
    pub fn redirect(&mut self, mention: Span, call: Option<&Call<'_>>, route: &Route, fix: &mut Fix) {
        let plain = call.and_then(|call| Some((call, call.plain()?)));
        if let Some((call, instruction)) = plain.filter(|_| route.dialect.bfloat_as_bits) {
            return fix.append(self.call_on_bits(instruction, &call.signature, route));
        }
        fix.replace(mention, format!("@{}", route.callee));
        let Some(call) = call else { return };
        // Only a call of an intrinsic may have these. libdevice and the intrinsics have C's convention.
        remove_attributes(self.module, call, "immarg", fix);
        remove_attributes(self.module, call, "speculatable", fix);
        let stale = call.convention.filter(|_| !route.is_wrapper).into_iter();
        stale.for_each(|convention| fix.delete_word(self.module.text, convention.span));
    }

    /// Turns `opcode flags type a, b` into a call that has a signature.
    pub fn call_in_place_of(
        &mut self,
        instruction: &Instruction,
        signature: &Signature,
        route: &Route,
        fix: &mut Fix,
    ) {
        if route.dialect.bfloat_as_bits {
            return fix.append(self.call_on_bits(instruction, signature, route));
        }
        fix.replace(instruction.opcode_span, "call");
        for (index, operand) in instruction.operands.iter().enumerate() {
            let opening = if index == 0 { format!("@{}(", route.callee) } else { String::new() };
            fix.insert(operand.value.span.start(), format!("{opening}{} ", operand.ty));
        }
        fix.insert(instruction.span.end(), ")");
    }

    /// Rewrites a whole instruction as a call that passes `bfloat` as `i16`.
    fn call_on_bits(&mut self, instruction: &Instruction, signature: &Signature, route: &Route) -> Fix {
        let (mut builder, parameters) = Builder::new(Default::default(), &signature.parameters);
        let retyped = |builder: &mut Builder, value: Value, to: &Type| {
            if value.ty == *to { value } else { builder.cast_to("bitcast", &value, to) }
        };
        let arguments = Vec::from_iter(parameters.into_iter().map(|own| {
            let carrier = route.dialect.carrier(&own.ty);
            retyped(&mut builder, own, &carrier)
        }));
        let carried =
            builder.call_defined(&route.callee, &route.dialect.carrier(&signature.result), &arguments);
        let members = builder.members(carried).into_iter().zip(signature.result.members());
        let members = members.map(|(bits, ty)| retyped(&mut builder, bits, ty)).collect();
        let result = builder.join(&signature.result, members);
        self.editor(instruction.span).inlining(instruction, &builder.finish(Some(result)))
    }
}

/// Takes an attribute from a call or a header. A group that has it gives way to its other members.
pub(super) fn remove_attributes(module: &Module, call: &Call, name: &str, fix: &mut Fix) {
    let text = module.text;
    let is_unwanted = |attribute: &&Attribute| attribute.name() == name;
    for attribute in &call.statement.attributes {
        let members = || module.expanded(std::slice::from_ref(attribute));
        if members().any(|member| is_unwanted(&member)) {
            let kept = members().filter(|member| !is_unwanted(member));
            let start = attribute.span.start() - usize::from(text[..attribute.span.start()].ends_with(b" "));
            let pieces = kept.flat_map(|member| [Piece::literal(" "), Piece::Source(member.span)]);
            fix.rewrite(Span::new(start, attribute.span.end()), pieces);
        }
    }
}
