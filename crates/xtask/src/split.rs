//! Splits the engine into the functions that a first result runs, and the rest.
//!
//! Both parts are as long as the engine, and each has zeros where the other has the engine's bytes. Zeros pack to almost
//! nothing. A function's body of zeros is valid wasm, since 0 is `unreachable`, so the first part is a module that
//! traps where it lacks a function. The page then fetches the rest, and joins the two with a bitwise OR.

use std::convert::Infallible;
use std::fs;

use anyhow::Result;
use ptxfix::MAIN_EXAMPLES;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, MemArg, Module};
use wasmparser::{FunctionBody, Parser, Payload};

use crate::dist::{GENERATED, esbuild};
use crate::process::{Run, command};

pub struct Parts {
    pub first: Vec<u8>,
    pub rest: Vec<u8>,
}

pub fn split(engine: &[u8]) -> Result<Parts> {
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(engine) {
        if let Payload::CodeSectionEntry(body) = payload? {
            bodies.push(body.range());
        }
    }
    let mut parts = Parts { first: engine.to_vec(), rest: vec![0; engine.len()] };
    for (body, _) in bodies.iter().zip(marks(engine)?).filter(|&(_, mark)| mark == 0) {
        // The last byte is the `end` that each body needs.
        let code = body.start..body.end - 1;
        parts.first[code.clone()].swap_with_slice(&mut parts.rest[code]);
    }
    Ok(parts)
}

/// Runs the engine on what a visitor sees first. Gives a byte for each function, which is 1 if that has run.
fn marks(engine: &[u8]) -> Result<Vec<u8>> {
    let mut texts = vec![fs::read_to_string("web/tour.ll")?, "@one.line = global i32 0".to_owned()];
    texts.extend(MAIN_EXAMPLES.map(str::to_owned));
    let mut marking = Module::new();
    Marking { next: 0 }.parse_core_module(&mut marking, Parser::new(0), engine)?;

    let [script, wasm, samples, marks] =
        ["trace.mjs", "marking.wasm", "samples.json", "marks"].map(|name| format!("{GENERATED}/{name}"));
    fs::write(&wasm, marking.finish())?;
    fs::write(&samples, serde_json::to_string(&texts)?)?;
    esbuild(&format!("web/trace.ts --format=esm --platform=node --outfile={script}"))?;
    command(&format!("node {script} {wasm} {samples} {marks}")).run_quietly()?;
    Ok(fs::read(marks)?)
}

/// Has each function start by writing 1 to the address that is its number. The lowest addresses are free: they are the
/// far end of a stack of 1 MiB.
struct Marking {
    next: i32,
}

impl Reencode for Marking {
    type Error = Infallible;

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody<'_>) -> Result<(), Error> {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let byte = MemArg { offset: 0, align: 0, memory_index: 0 };
        function.instructions().i32_const(self.next).i32_const(1).i32_store8(byte);
        let mut operators = body.get_operators_reader()?;
        while !operators.eof() {
            function.instruction(&self.parse_instruction(&mut operators)?);
        }
        code.function(&function);
        self.next += 1;
        Ok(())
    }
}
