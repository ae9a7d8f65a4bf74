//! Goes through the lanes of a wrapper's vectors: one by one, or in a loop where they are many.

use ptxfix_syntax::ir::{Scalar, Type};

use super::writer::{Value, Writer};

/// Lanes that are spelled out stay in registers. More would make the text and llc's time grow with each width.
const MOST_SPELLED_OUT: u32 = 64;
const ALIGNMENT: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Lanes {
    count: u32,
    is_loop: bool,
}

/// A parameter or an output, while its lanes are read or written. A scalar is the same in each.
pub(super) struct Held {
    value: Value,
    /// For a loop, the memory that holds it, as a pointer to the vector and one to its first lane.
    slot: Option<(Value, Value)>,
}

impl Lanes {
    /// Takes the types of the lanes. In memory, one with less than a byte or an odd size has no address.
    pub fn new(count: Option<u32>, mut scalars: impl Iterator<Item = Scalar>) -> Self {
        let count = count.unwrap_or(1);
        let is_loop =
            count > MOST_SPELLED_OUT && scalars.all(|scalar| matches!(scalar.bits(), 8 | 16 | 32 | 64));
        Self { count, is_loop }
    }

    pub fn hold(self, writer: &mut Writer, value: Value) -> Held {
        let slot = (self.is_loop && value.of.lanes().is_some()).then(|| {
            let whole =
                writer.emit(writer.pointer_to(&value.of), format!("alloca {}, align {ALIGNMENT}", value.of));
            if value.name != "undef" {
                writer.store(&value, &whole, ALIGNMENT);
            }
            let first = writer.cast_pointer(&whole, &Type::pointer_to(value.of.lane()));
            (whole, first)
        });
        Held { value, slot }
    }

    /// Writes the code for each lane, given its index.
    pub fn each(self, writer: &mut Writer, mut write: impl FnMut(&mut Writer, &Value)) {
        if self.is_loop {
            writer.repeat(self.count, write);
        } else {
            (0..self.count)
                .for_each(|lane| write(writer, &Value::constant(&Type::scalar(Scalar::Int(32)), lane)));
        }
    }
}

impl Held {
    fn address(&self, writer: &mut Writer, index: &Value) -> Option<Value> {
        let (_, first) = self.slot.as_ref()?;
        Some(
            writer
                .emit(first.of.clone(), format!("getelementptr {}, {first}, {index}", self.value.of.lane())),
        )
    }

    pub fn get(&self, writer: &mut Writer, index: &Value) -> Value {
        let (value, lane) = (&self.value, self.value.of.lane());
        match self.address(writer, index) {
            Some(address) => writer.emit(lane.clone(), format!("load {lane}, {address}")),
            None if value.of.lanes().is_some() => {
                writer.emit(lane, format!("extractelement {value}, {index}"))
            }
            None => value.clone(),
        }
    }

    pub fn set(&mut self, writer: &mut Writer, index: &Value, lane: Value) {
        match (self.address(writer, index), &self.value.of) {
            (Some(address), Type::Value(scalar, _)) => {
                writer.store(&lane, &address, scalar.bits() as usize / 8)
            }
            (_, of) if of.lanes().is_some() => {
                self.value = writer.emit(of.clone(), format!("insertelement {}, {lane}, {index}", self.value))
            }
            _ => self.value = lane,
        }
    }

    /// The value, with every lane that has been set.
    pub fn release(self, writer: &mut Writer) -> Value {
        let Some((whole, _)) = self.slot else { return self.value };
        writer.emit(self.value.of.clone(), format!("load {}, {whole}, align {ALIGNMENT}", self.value.of))
    }
}
