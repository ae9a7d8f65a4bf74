//! The edits that send one call down its route.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Signature, Type};

use super::redirect::{Redirects, Route};
use crate::analysis::ir::{Call, Module};
use crate::fix::{Fix, Piece};

/// An instruction that becomes a call.
pub(crate) struct Site<'a> {
    /// From the statement's start to its last operand or attribute.
    pub span: Span,
    /// The `%x` of `%x =`.
    pub result: Option<Span>,
    pub signature: &'a Signature,
    pub arguments: &'a [Span],
}

impl Redirects<'_> {
    /// Points one mention at the route. `call` is the call that it is the callee of, if it is one.
    pub fn redirect(&mut self, mention: Span, call: Option<&Call>, route: &Route, fix: &mut Fix) {
        if let Some(Call { span, result, signature, arguments, .. }) =
            call.filter(|_| route.dialect.bfloat_as_bits)
        {
            return self.call_on_bits(
                &Site { span: *span, result: *result, signature, arguments },
                route,
                fix,
            );
        }
        fix.replace(mention, format!("@{}", route.callee));
        let Some(call) = call else { return };
        // Only a call of an intrinsic may have these. libdevice and the intrinsics have C's convention.
        remove_attributes(self.module, call, "immarg", fix);
        remove_attributes(self.module, call, "speculatable", fix);
        call.convention
            .filter(|_| !route.is_wrapper)
            .into_iter()
            .for_each(|convention| fix.delete(convention));
    }

    /// Turns `opcode flags type a, b` into a call.
    pub fn call_in_place_of(&mut self, opcode: Span, site: &Site<'_>, route: &Route, fix: &mut Fix) {
        if route.dialect.bfloat_as_bits {
            return self.call_on_bits(site, route, fix);
        }
        fix.replace(opcode, "call");
        for (index, (argument, of)) in site.arguments.iter().zip(&site.signature.parameters).enumerate() {
            fix.insert(
                argument.start(),
                if index == 0 { format!("@{}({of} ", route.callee) } else { format!("{of} ") },
            );
        }
        fix.insert(site.span.end(), ")");
    }

    /// Rewrites a whole instruction to pass bfloat as `i16`.
    fn call_on_bits(&mut self, site: &Site<'_>, route: &Route, fix: &mut Fix) {
        let mut block = self.block(site.span);
        let carrier = |of: &Type| route.dialect.carrier(of);
        let (result, carried) = (&site.signature.result, carrier(&site.signature.result));

        let mut last = vec![Piece::literal(format!("call {carried} @{}(", route.callee))];
        for (index, (&argument, of)) in site.arguments.iter().zip(&site.signature.parameters).enumerate() {
            let mut value = Piece::Source(argument);
            if carrier(of) != *of {
                value = block.around(format!("bitcast {of} "), value, format!(" to {}", carrier(of)));
            }
            last.extend([
                Piece::literal(format!("{}{} ", if index > 0 { ", " } else { "" }, carrier(of))),
                value,
            ]);
        }
        last.push(Piece::literal(")"));

        if let Type::Struct(members) = result {
            let returned = block.emit(last.clone());
            for (index, member) in members.iter().enumerate() {
                let whole = if index == 0 { "undef".to_owned() } else { block.emit(last) };
                let bits =
                    block.emit([Piece::literal(format!("extractvalue {carried} {returned}, {index}"))]);
                let value =
                    block.emit([Piece::literal(format!("bitcast {} {bits} to {member}", carrier(member)))]);
                last =
                    vec![Piece::literal(format!("insertvalue {result} {whole}, {member} {value}, {index}"))];
            }
        } else if carried != *result {
            last = vec![Piece::literal(format!("bitcast {carried} {} to {result}", block.emit(last)))];
        }
        block.emit(last);
        fix.append(block.replacing(site.span, site.result));
    }
}

/// Takes an attribute from a call or a header. A group that has it gives way to its other members.
pub(super) fn remove_attributes(module: &Module<'_>, call: &Call, name: &str, fix: &mut Fix) {
    let text = module.text;
    let is_unwanted = |attribute: &&Attribute| attribute.name.of(text) == name.as_bytes();
    for attribute in &call.attributes {
        let members = || module.expanded(std::slice::from_ref(attribute));
        if members().any(|member| is_unwanted(&member)) {
            let kept = members().filter(|member| !is_unwanted(member));
            let start = attribute.span.start() - usize::from(text[..attribute.span.start()].ends_with(b" "));
            let pieces = kept.flat_map(|member| [Piece::literal(" "), Piece::Source(member.span)]);
            fix.rewrite(Span::new(start, attribute.span.end()), pieces);
        }
    }
}
