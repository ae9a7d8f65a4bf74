//! Splits vectors into their lanes: one by one, or in a loop where they are many.

use ptxfix_syntax::ir::Type;

use super::{Builder, Value, list};

/// Lanes that are spelled out stay in registers. More would make the text and llc's time grow with each width.
const MOST_SPELLED_OUT: u32 = 64;
const ALIGNMENT: usize = 16;
const INDEX: Type = Type::int(32);

/// Computes the outputs of one lane from its inputs.
type PerLane<'f> = &'f mut dyn FnMut(&mut Builder, Vec<Value>) -> Vec<Value>;

impl Value {
    /// A constant vector, given the spelling of each lane.
    pub fn vector(lane: &Type, lanes: impl ExactSizeIterator<Item = impl ToString>) -> Self {
        let ty = lane.with_lanes(Some(lanes.len() as u32));
        Self { ty, name: format!("<{}>", list(lanes.map(|spelling| Self::constant(lane, spelling)))) }
    }
}

impl Builder {
    /// One lane of a vector. A scalar is the same in each.
    pub fn lane(&mut self, vector: &Value, index: impl std::fmt::Display) -> Value {
        match vector.ty.lanes() {
            Some(_) => self.emit(vector.ty.lane(), format!("extractelement {vector}, i32 {index}")),
            None => vector.clone(),
        }
    }

    /// A vector with one lane replaced. A scalar is replaced whole.
    pub fn with_lane(&mut self, vector: &Value, index: u32, lane: Value) -> Value {
        match vector.ty.lanes() {
            Some(_) => self.emit(vector.ty.clone(), format!("insertelement {vector}, {lane}, i32 {index}")),
            None => lane,
        }
    }

    /// Gives values of the types `outputs`, by doing something to each lane of some inputs. Where no input and no output
    /// is a vector, it does that once. Only a function with one block so far can get a loop.
    pub fn map_lanes(&mut self, inputs: &[Value], outputs: &[Type], compute: PerLane<'_>) -> Vec<Value> {
        let types = || inputs.iter().map(|input| &input.ty).chain(outputs);
        let count = types().find_map(Type::lanes).unwrap_or(1);
        // In memory, a lane of less than a byte or of an odd size has no address.
        let has_addresses =
            |ty: &Type| matches!(ty, Type::Value(scalar, _) if matches!(scalar.bits(), 8 | 16 | 32 | 64));
        if count > MOST_SPELLED_OUT && types().all(has_addresses) {
            return self.loop_over_lanes(count, inputs, outputs, compute);
        }
        let mut results = Vec::from_iter(outputs.iter().map(|ty| Value::constant(ty, "undef")));
        for index in 0..count {
            let lanes = inputs.iter().map(|input| self.lane(input, index)).collect();
            let computed = compute(self, lanes);
            let pairs = results.iter().zip(computed);
            results = pairs.map(|(result, lane)| self.with_lane(result, index, lane)).collect();
        }
        results
    }

    fn loop_over_lanes(
        &mut self,
        count: u32,
        inputs: &[Value],
        outputs: &[Type],
        compute: PerLane<'_>,
    ) -> Vec<Value> {
        let mut spill = |input: &Value| {
            let slot = input.ty.lanes().map(|_| self.slot(&input.ty))?;
            self.store(input, &slot, ALIGNMENT);
            Some(slot)
        };
        let input_slots = Vec::from_iter(inputs.iter().map(&mut spill));
        let output_slots = Vec::from_iter(outputs.iter().map(|ty| self.slot(ty)));

        self.lines.insert(0, "entry:".to_owned());
        self.lines.extend(["br label %loop", "loop:"].map(str::to_owned));
        let [index, next] = ["%round", "%next"].map(|name| Value::constant(&INDEX, name));
        self.define(&index, "phi i32 [ 0, %entry ], [ %next, %loop ]".to_owned());
        let load = |(input, slot): (&Value, Option<Value>)| {
            let Some(slot) = slot else { return input.clone() };
            let (lane, address) = (input.ty.lane(), self.address_of_lane(&slot, &input.ty.lane(), &index));
            self.emit(lane.clone(), format!("load {lane}, {address}"))
        };
        let lanes = inputs.iter().zip(input_slots).map(load).collect();
        for (lane, slot) in compute(self, lanes).iter().zip(&output_slots) {
            let address = self.address_of_lane(slot, &lane.ty, &index);
            self.statement(format!("store {lane}, {address}"));
        }
        self.define(&next, format!("add {index}, 1"));
        let is_done = self.binary("icmp eq", &next, count);
        self.lines.extend([format!("br {is_done}, label %done, label %loop"), "done:".to_owned()]);
        let slots = outputs.iter().zip(output_slots);
        slots
            .map(|(ty, slot)| self.emit(ty.clone(), format!("load {ty}, {slot}, align {ALIGNMENT}")))
            .collect()
    }

    fn slot(&mut self, vector: &Type) -> Value {
        self.emit(self.pointer_to(vector), format!("alloca {vector}, align {ALIGNMENT}"))
    }

    fn address_of_lane(&mut self, slot: &Value, lane: &Type, index: &Value) -> Value {
        let first = self.cast_pointer(slot, &self.pointer_to(lane));
        self.emit(first.ty.clone(), format!("getelementptr {lane}, {first}, {index}"))
    }
}
