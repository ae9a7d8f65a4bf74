//! What a mismatch says.

use ptxfix_isa::{Class, Constant, Pair, Shape, Signature, Type, Value};
use ptxfix_syntax::ptx::{Literal, OperandKind, Space};
use ptxfix_syntax::text::{counted, listed, lossy, quoted};

use crate::analysis::asm::letter_for;
use crate::analysis::ptx::{Bound, Kind, Mismatch, Module, Named, Passing, Reason};

pub(super) struct Wording<'w> {
    module: &'w Module<'w>,
    suspect: &'w Bound,
    mismatch: &'w Mismatch<'w>,
    opcode: &'w [u8],
    signatures: &'w [Signature],
    /// What the operand should be, if that is a value or a vector of values.
    value: Option<Value>,
}

impl<'w> Wording<'w> {
    pub fn new(module: &'w Module<'w>, suspect: &'w Bound, mismatch: &'w Mismatch<'w>) -> Self {
        let opcode = suspect.instruction.opcode.of(module.text);
        let value = mismatch.wanted.and_then(|wanted| match wanted.shape {
            Shape::Scalar(value) | Shape::Vector(value, _) => Some(value),
            _ => None,
        });
        Self { module, suspect, mismatch, opcode, signatures: &module.opcodes[opcode].signatures, value }
    }

    pub fn message(&self) -> String {
        let (mismatch, opcode) = (self.mismatch, quoted(self.opcode));
        let (operand, is) = (self.operand(), self.what_it_is());
        let fault = match mismatch.reason {
            Reason::Count => return self.count(),
            Reason::LostComma => {
                return format!("a comma is missing after {}", quoted(mismatch.at.of(self.module.text)));
            }
            Reason::Guard => format!("is {is}, and not a predicate"),
            Reason::Shape => format!("is {is}, and {opcode} needs {}", self.what_is_wanted()),
            Reason::Length(length) => {
                format!("has {}, and {opcode} needs {}", counted(length, "element"), self.what_is_wanted())
            }
            Reason::Type => self.type_fault(),
            Reason::Range => {
                let limit = self.value.and_then(|value| value.limit).map(|limit| limit.to_string());
                format!("is out of range: {opcode} takes {}", limit.unwrap_or_default())
            }
            Reason::Mixed(other) => format!(
                "is {is}, which does not go with {} in one vector",
                quoted(other.of(self.module.text))
            ),
            Reason::Sign => format!("has a sign, which {opcode} does not take there"),
            Reason::Selector if matches!(mismatch.named, Named::Special(_, None)) => {
                "needs `.x`, `.y` or `.z`".to_owned()
            }
            Reason::Selector => format!("selects a part that {opcode} cannot take from {is}"),
            Reason::Base if self.is_tensor_memory() => {
                format!("is {is}, and an address in tensor memory needs an integer of 32 bits")
            }
            Reason::Base => format!("is {is}, which cannot be an address"),
            Reason::Handle(wanted) => {
                format!("is {is}, and {opcode} needs a `.{wanted}` or a register of 64 bits")
            }
            Reason::Absolute => "is a number, and only `.local` memory takes one as an address".to_owned(),
            Reason::NarrowAddress if self.value.is_some() => {
                format!("has an address of 64 bits, which {opcode} cannot hold")
            }
            Reason::NarrowAddress => format!("has 32 bits, and the address of {opcode} needs 64"),
            Reason::Space(Some(space)) => format!("is {is}, and {opcode} needs one in `.{space}`"),
            Reason::Space(None) => format!("is {is}, which a generic address does not reach"),
            Reason::Direction if self.is_result() => {
                "is the function's result, which it can only write".to_owned()
            }
            Reason::Direction => "is a parameter, which its function can only read".to_owned(),
            Reason::Argument => {
                "belongs to a call, so only an `ld.param` or `st.param` without a guard may name it"
                    .to_owned()
            }
        };
        format!("{operand}, {fault}")
    }

    pub fn help(&self) -> Option<String> {
        let declared = self.mismatch.named.declared();
        let bits = if self.mismatch.reason == Reason::NarrowAddress {
            Some(64)
        } else {
            self.value.map(|value| value.of_type.bits())
        };
        match (self.mismatch.reason, declared.map(|found| (found.constraint, found.kind))) {
            (Reason::Type | Reason::NarrowAddress, Some((Some(_), _))) => {
                let kind = if self.mismatch.reason == Reason::Type { "a value" } else { "a pointer" };
                Some(format!("use the constraint `{}`, with {kind} of {} bits", letter_for(bits?)?, bits?))
            }
            (Reason::Shape, Some((Some(_), _)))
                if self.value.is_some_and(|value| value.constant == Constant::Required) =>
            {
                Some("use the constraint `n`, with a constant".to_owned())
            }
            (Reason::NarrowAddress, Some((_, Kind::Register))) => Some(
                "keep the address in a `.b64` register, or name a smaller state space such as `.shared`"
                    .to_owned(),
            ),
            (Reason::Space(_), Some((_, Kind::Variable(space)))) => {
                Some(format!("use `.{}` in the opcode", space.name()))
            }
            (Reason::Type, _) => self.other_opcode().or_else(|| self.conversion()),
            (Reason::Shape, _)
                if matches!(self.mismatch.named, Named::Special(..)) && !self.value?.is_result =>
            {
                Some("read it into a register with `mov` first".to_owned())
            }
            (Reason::Count, _) => self.synced().or_else(|| Some(self.valid_operands())),
            (Reason::Shape | Reason::Length(_), _) => Some(self.valid_operands()),
            _ => None,
        }
    }

    fn is_result(&self) -> bool {
        self.mismatch.named.declared().is_some_and(|found| found.passing == Passing::Result)
    }

    fn is_tensor_memory(&self) -> bool {
        matches!(self.mismatch.wanted.map(|wanted| &wanted.shape), Some(Shape::Address(found)) if found.is_tensor_memory)
    }

    /// ``operand 3, `%r1` ``
    fn operand(&self) -> String {
        let Mismatch { number, at, named, .. } = *self.mismatch;
        let constraint = named.declared().and_then(|found| found.constraint);
        let constraint =
            constraint.map_or(String::new(), |letter| format!(" with the constraint `{letter}`"));
        let name = quoted(at.of(self.module.text)) + &constraint;
        match self.suspect.instruction.operands.get(number.wrapping_sub(1)) {
            None => format!("the guard, {name}"),
            Some(whole) if whole.span == at => format!("operand {number}, {name}"),
            Some(_) => format!("{name}, in operand {number}"),
        }
    }

    fn what_it_is(&self) -> String {
        let text = self.mismatch.at.of(self.module.text);
        let operands = &self.suspect.instruction.operands;
        let is_pair = operands
            .iter()
            .any(|found| found.span == self.mismatch.at && matches!(found.kind, OperandKind::Pair(_)));
        match self.mismatch.named {
            _ if is_pair => "a pair",
            _ if text.starts_with(b"[") && text.contains(&b',') => "an address of several parts",
            _ if text.starts_with(b"[") => "an address",
            _ if text.starts_with(b"{") => "a vector",
            Named::Declared(found, _) => match found.kind {
                Kind::Register if found.layout.of_type == Type::PRED => "a predicate",
                Kind::Register => return format!("a `{}` register", found.layout),
                Kind::Variable(_) if found.layout.of_type.class() == Class::Opaque => {
                    return format!("a `{}`", found.layout.of_type);
                }
                Kind::Variable(Space::Param) => "a parameter",
                Kind::Variable(space) => return format!("a `.{}` variable", space.name()),
                Kind::Function | Kind::Kernel => "a function",
                Kind::Label => "a label",
            },
            Named::Special(..) => "a special register",
            Named::Literal(Literal::Single) => "a constant in single precision",
            Named::Literal(Literal::Double) => "a constant in double precision",
            Named::Literal(Literal::TooLarge) => "too large for 64 bits",
            Named::Literal(Literal::Mismatched) => "arithmetic on a float and an integer",
            Named::Literal(_) => "an integer",
            Named::Sink => "the sink",
            Named::Undeclared | Named::Anything => "a name",
        }
        .to_owned()
    }

    fn what_is_wanted(&self) -> String {
        let Some(wanted) = self.mismatch.wanted else { return String::new() };
        let is_whole = self.suspect.instruction.operands.iter().any(|found| found.span == self.mismatch.at);
        match &wanted.shape {
            Shape::Vector(_, count) if is_whole || self.mismatch.reason != Reason::Shape => {
                format!("a vector of {count}")
            }
            Shape::Scalar(value) | Shape::Vector(value, _) => match value.constant {
                _ if value.pair == Pair::Required => "two results, as in `d|p`",
                _ if value.is_result => "a register to write to",
                Constant::Never => "a register",
                Constant::Allowed => "a register or a constant",
                Constant::Required => "a constant",
            }
            .to_owned(),
            Shape::Address(_) => "an address in brackets".to_owned(),
            Shape::Group(_) => quoted(wanted.to_string()),
            Shape::Handle => "a name or a register".to_owned(),
            Shape::Sink => "`_`".to_owned(),
            Shape::Label => "a label".to_owned(),
        }
    }

    fn found_type(&self) -> Option<Type> {
        match self.mismatch.named {
            Named::Declared(found, _) => Some(found.layout.of_type),
            Named::Special(special, _) => Some(special.of_type()),
            _ => None,
        }
    }

    fn type_fault(&self) -> String {
        let (opcode, is) = (quoted(self.opcode), self.what_it_is());
        let Some(Value { of_type: wanted, may_be_wider, .. }) = self.value else { return format!("is {is}") };
        let (bits, may_be_wider) = (wanted.bits(), may_be_wider && wanted.class() != Class::Format);
        let needed = match (self.found_type(), wanted.class()) {
            (_, Class::Predicate) => "a predicate".to_owned(),
            (Some(found), _)
                if found != Type::PRED && (found.bits() < bits || found.bits() > bits && !may_be_wider) =>
            {
                return format!(
                    "has {} bits, and {opcode} needs {}{bits}",
                    found.bits(),
                    if may_be_wider { "at least " } else { "" }
                );
            }
            (Some(_), Class::Bits | Class::Format) => format!("a `.b{bits}` register"),
            (Some(_), _) => format!("`{wanted}` or `.b{bits}`"),
            (None, Class::Float) if matches!(wanted.name(), "f32" | "f64") => {
                "a float, such as `1.0`".to_owned()
            }
            (None, Class::Float | Class::Format) => format!("a register, since `{wanted}` has no constants"),
            (None, Class::Bits) => format!("a constant of {bits} bits"),
            (None, _) => "an integer".to_owned(),
        };
        format!("is {is}, and {opcode} needs {needed}")
    }

    fn count(&self) -> String {
        let mut counts: Vec<usize> = self.signatures.iter().map(|found| found.operands.len()).collect();
        counts.sort_unstable();
        counts.dedup();
        let last = counted(counts.pop().unwrap_or_default(), "operand");
        let counts = Vec::from_iter(counts.iter().map(usize::to_string).chain([last]));
        format!(
            "{} takes {}, and has {}",
            quoted(self.opcode),
            listed(&counts, "or"),
            self.suspect.instruction.operands.len()
        )
    }

    fn valid_operands(&self) -> String {
        let mut forms: Vec<String> =
            self.signatures.iter().map(|found| format!("{} {found}", lossy(self.opcode))).collect();
        if self.mismatch.reason != Reason::Count {
            forms = vec![forms.swap_remove(self.mismatch.signature)];
        }
        forms.dedup();
        format!(
            "write {}",
            listed(&Vec::from_iter(forms.iter().take(3).map(|form| quoted(form.trim_end()))), "or")
        )
    }

    /// The opcode with the operand's own type, if all the operands fit that.
    fn other_opcode(&self) -> Option<String> {
        let (found, wanted) = (self.found_type()?, self.value.filter(|value| value.is_spelled)?.of_type);
        let opcode = lossy(self.opcode);
        let (before, after) = opcode.rsplit_once(&wanted.to_string())?;
        let resized = format!(".{}{}", &wanted.name()[..1], found.bits());
        let mut others = [resized, found.to_string()].into_iter();
        others.find_map(|other| self.if_it_fits(&format!("{before}{other}{after}")))
    }

    /// For a `shfl` or a `vote` that has its mask and lacks its `.sync`.
    fn synced(&self) -> Option<String> {
        self.if_it_fits(&lossy(self.opcode).replacen('.', ".sync.", 1))
    }

    fn if_it_fits(&self, opcode: &str) -> Option<String> {
        let signatures = ptxfix_isa::signatures(opcode, Default::default()).ok()?;
        let fits = self.suspect.find(self.module, &signatures).is_ok();
        fits.then(|| format!("the operands fit {}", quoted(opcode)))
    }

    fn conversion(&self) -> Option<String> {
        let (found, value) = (self.found_type()?, self.value?);
        let is_convertible = found != Type::PRED && value.of_type != Type::PRED && !value.is_result;
        is_convertible.then(|| {
            if found.bits() == value.of_type.bits() {
                format!("convert the value with `cvt`, or move its bits with `mov.b{}`", found.bits())
            } else {
                "convert the value with `cvt` first".to_owned()
            }
        })
    }
}
