//! Tests of the core that need no other tool.

mod bitcode;
mod blame;
mod cases;
mod conversion;
mod describe;
mod diff;
mod explain;
mod fuzzed;
mod inline_asm;
mod input;
mod instructions;
mod ir_names;
mod kernels;
mod linking;
mod logs;
mod math;
mod meaning;
mod pastes;
mod printf;
mod properties;
mod ptx_names;
mod registers;
mod rejections;
mod runtime;
mod snapshots;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod syntax;
mod targets;
mod validity;
