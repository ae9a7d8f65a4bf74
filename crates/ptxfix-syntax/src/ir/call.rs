//! `call`, `invoke` and `callbr`.

use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Call, Instruction, Operand, Owner};
use super::types::Type;
use crate::Span;
use crate::error::Parsed;

impl Parser<'_> {
    /// Reads from after the opcode and its flags.
    pub(super) fn call(&mut self, instruction: &mut Instruction) -> Parsed<()> {
        let convention = self.convention()?;
        self.attributes(Owner::Result)?;
        self.address_space()?;
        let start = self.token.span.start();
        let base = self.base_type()?;
        let (spelled, list_start) = self.suffixes(base, start)?;
        let (result, function_type, is_variadic) = match spelled {
            Type::Function(signature) => {
                let is_variadic = signature.is_variadic();
                (signature.result, Span::new(list_start, self.last.end()), is_variadic)
            }
            result => (result, Span::at(self.last.end()), false),
        };
        let callee = self.value()?;
        self.expect("`(`")?;
        self.list(b')', |parser| parser.argument(&mut instruction.operands))?;
        self.attributes(Owner::Whole)?;
        let has_bundles = self.eat(b'[');
        if has_bundles {
            self.list(b']', |parser| {
                parser.string()?;
                parser.expect("`(`")?;
                parser.list(b')', Self::other_operand)
            })?;
        }
        (instruction.of, instruction.type_span) = (Some(result), Span::new(start, function_type.start()));
        instruction.call =
            Some(Box::new(Call { convention, function_type, is_variadic, callee, has_bundles }));
        self.destinations(instruction.opcode.of(self.text))
    }

    fn argument(&mut self, arguments: &mut Vec<Operand>) -> Parsed<()> {
        // A `musttail` call passes its caller's variadic arguments on.
        if self.token.kind == Kind::Dots {
            self.advance();
            return Ok(());
        }
        let (of, type_span) = self.placed_type()?;
        self.attributes(Owner::Parameter(arguments.len() as u32))?;
        arguments.push(Operand { value: self.value_of(&of)?, of, type_span });
        Ok(())
    }

    fn destinations(&mut self, opcode: &[u8]) -> Parsed<()> {
        if opcode == b"call" {
            return Ok(());
        }
        self.expect("`to`")?;
        self.other_operand()?;
        if opcode == b"invoke" {
            self.expect("`unwind`")?;
            self.other_operand()
        } else {
            self.bracketed_operands()
        }
    }
}
