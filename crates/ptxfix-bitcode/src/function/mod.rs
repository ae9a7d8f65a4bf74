//! Spells the definition of a function.

mod body;
mod calls;
mod codes;
mod control;
mod debug_records;
mod memory;
mod names;
mod operations;
mod reader;

pub(crate) use body::Body;
use body::Instruction;
use codes::*;
use names::is_number;
use reader::{Reader, Spelled};

use crate::constants::{self, Labels};
use crate::error::{Error, Result};
use crate::globals::{function_header, signature};
use crate::metadata::{self, Nodes};
use crate::module::Global;
use crate::scope::{Scope, Value};
use crate::types::TypeId;

/// The type of a result until its instruction is reached. A record that names it earlier gives the type itself.
const NOT_YET_KNOWN: TypeId = TypeId::MAX;

pub(crate) fn definition<'m>(
    scope: &mut Scope<'m>,
    labels: &mut Labels,
    nodes: &mut Nodes,
    function: &Global<'m>,
) -> Result<String> {
    let module = scope.module;
    let body = Body::read(module, function)?;
    let (value_count, metadata_count) = (scope.values.len(), scope.metadata.len());

    let (_, types, _) = signature(module, function.record.get(0)?)?;
    scope
        .values
        .extend(types.iter().zip(&body.names.parameters).map(|(&ty, name)| Value { ty, text: name.clone() }));
    constants::add(scope, labels, &body.constants)?;
    let first_result = scope.values.len();
    scope
        .values
        .extend(body.names.results.iter().map(|name| Value { ty: NOT_YET_KNOWN, text: name.clone() }));
    metadata::add(scope, nodes, &body.metadata)?;
    let locations = body.locations.iter().map(|location| nodes.add_location(scope, location));
    let locations = locations.collect::<Result<Vec<_>>>()?;

    // LLVM 7 does not read the number of a parameter.
    let is_shown = |name: &str| !module.release.is_before(8) || !is_number(name);
    let names =
        Vec::from_iter(body.names.parameters.iter().map(|name| if is_shown(name) { name } else { "" }));
    let header = function_header(scope, function, &names)?;
    let mut text = format!("define{header}{} {{\n", scope.attachments(" ", &body.attachments)?);
    push_blocks(&mut text, scope, &body, &locations, first_result)?;
    scope.values.truncate(value_count);
    scope.metadata.truncate(metadata_count);
    Ok(text + "}\n")
}

fn push_blocks(
    text: &mut String,
    scope: &mut Scope,
    body: &Body,
    locations: &[String],
    mut next_id: usize,
) -> Result<()> {
    let blocks = body.instructions.split_inclusive(|instruction| ends_block(instruction.record.code));
    for (index, (instructions, label)) in blocks.zip(&body.names.blocks).enumerate() {
        match (index, is_number(label)) {
            (0, true) => {}
            (0, false) => text.extend([&label[1..], ":\n"]),
            // LLVM 7 does not read the number of a block.
            (_, true) if scope.module.release.is_before(8) => {
                text.extend(["\n; <label>:", &label[1..], ":\n"])
            }
            _ => text.extend(["\n", &label[1..], ":\n"]),
        }
        for instruction in instructions {
            let (spelled, ty) =
                spell(Reader::new(scope, &body.names.blocks, next_id, &instruction.record), instruction)?;
            let id = next_id;
            if instruction.has_result {
                scope.values[id].ty = ty.unwrap_or(NOT_YET_KNOWN);
                next_id += 1;
            }
            // In the file, the debug records follow the instruction and count from its result.
            for record in &instruction.debug_records {
                *text +=
                    &Reader::new(scope, &body.names.blocks, next_id, record).debug_record(record.code)?;
            }
            text.push_str("  ");
            if instruction.has_result {
                text.extend([&scope.values[id].text, " = "]);
            }
            text.push_str(&spelled);
            if let Some(location) = instruction.location {
                text.extend([", !dbg ", &locations[location]]);
            }
            text.extend([&scope.attachments(", ", &instruction.attachments)?, "\n"]);
        }
    }
    Ok(())
}

fn spell<'s>(mut reader: Reader<'s>, instruction: &'s Instruction) -> Result<Spelled> {
    let code = instruction.record.code;
    match code {
        NEGATE => reader.negation(),
        BINARY => reader.binary(),
        CAST => reader.cast(),
        COMPARE => reader.comparison(),
        SELECT => reader.select(),
        FREEZE => reader.freeze(),
        PHI => reader.phi(),
        VA_ARG => reader.variadic_argument(),
        EXTRACT_ELEMENT => reader.extract_element(),
        INSERT_ELEMENT => reader.insert_element(),
        SHUFFLE => reader.shuffle(),
        EXTRACT_VALUE => reader.extract_value(),
        INSERT_VALUE => reader.insert_value(),
        ALLOCA => reader.alloca(),
        ADDRESS => reader.address(),
        LOAD | ATOMIC_LOAD => reader.load(code == ATOMIC_LOAD),
        STORE | ATOMIC_STORE => reader.store(code == ATOMIC_STORE),
        FENCE => reader.fence(),
        COMPARE_EXCHANGE => reader.compare_exchange(),
        ATOMIC_UPDATE | TYPED_POINTER_UPDATE => reader.atomic_update(code == ATOMIC_UPDATE),
        CALL | INVOKE | CALL_BRANCH => reader.call(code, &instruction.bundles),
        RETURN | BRANCH | SWITCH | INDIRECT_BRANCH | UNREACHABLE | RESUME => {
            Ok((reader.terminator(code)?, None))
        }
        LANDING_PAD => reader.landing_pad(),
        CLEANUP_RETURN..=CATCH_SWITCH => reader.funclet_instruction(code),
        _ => Err(Error::Unknown("instruction", code)),
    }
}
