//! Integers of more than 64 bits.

use ptxfix_syntax::ir::{Instruction, Scalar, Type};

use super::RULE;
use crate::analysis::ir::{Call, Role};
use crate::fix::{Finding, Fix, Piece};
use crate::rules::IrPass;
use crate::target::{Llc, library};
use crate::text::{lossy, quoted};

/// The PTX that llc 22 needs for a 128-bit atomic.
const ATOMIC_PTX: u32 = 84;
const MOST_LANES: u32 = 64;
const WIDE: Scalar = Scalar::Int(128);

pub(super) fn instructions(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    for (site, instruction) in module.instructions(module.sites.iter().filter(|site| site.is_wide)) {
        let opcode = site.opcode.of(module.text);
        let mut types = instruction.types();
        let wide = types.find_map(|of| {
            if let Type::Value(wide @ Scalar::Int(65..), _) = of { Some(*wide) } else { None }
        });
        let Some(wide) = wide else { continue };
        let is_atomic = matches!(opcode, b"cmpxchg" | b"atomicrmw")
            || instruction.modifiers.iter().any(|word| word.of(module.text) == b"atomic");
        let finding = |who: &str| {
            let message = format!(
                "`{}` on `{wide}` needs a library call, which {who} cannot make on a GPU",
                lossy(opcode)
            );
            RULE.error(site.opcode, message).about(opcode)
        };
        match opcode {
            _ if is_atomic && !llc.may_predate(22) && pass.capability() >= 90 && wide == WIDE => {
                let finding = pass.needing_ptx(RULE.id, site.opcode, "a 128-bit atomic", ATOMIC_PTX);
                pass.out.add_all(finding);
            }
            _ if is_atomic => {
                _ = pass.out.add(finding("llc").advise("use a 64-bit atomic, or llc 22 and sm_90 or later"))
            }
            b"udiv" | b"sdiv" | b"urem" | b"srem" if division_fails(module.text, &instruction, wide, llc) => {
                replace(pass, &lossy(opcode), &instruction, finding("llc before 19"));
            }
            b"uitofp" | b"sitofp" | b"fptoui" | b"fptosi" => {
                _ = replace(pass, &lossy(opcode), &instruction, finding("llc"))
            }
            _ => {}
        }
    }
}

fn division_fails(text: &[u8], division: &Instruction, scalar: Scalar, llc: Llc) -> bool {
    let divisor = str::from_utf8(division.operands[1].value.span.of(text))
        .ok()
        .and_then(|digits| digits.parse().ok())
        .map(i128::unsigned_abs);
    let is_shift = divisor.is_some_and(u128::is_power_of_two);
    // llc 16 splits an unsigned division by a constant whose odd part divides 2^64 - 1.
    let is_split = division.opcode.of(text).starts_with(b"u")
        && divisor.is_some_and(|by| by > 0 && by >> 64 == 0 && (1 << 64) % (by >> by.trailing_zeros()) == 1);
    let works_from = if scalar.bits() > 128 || is_split { 16 } else { 19 };
    !is_shift && llc.may_predate(works_from)
}

/// Replaces an instruction by calls that do what `opcode` does, one for each lane. Tells whether it has.
///
/// llc before 22 can pass neither a vector of wide integers nor 65 to 127 bits, so no wrapper could hold the casts.
fn replace(pass: &mut IrPass<'_, '_>, opcode: &str, instruction: &Instruction, finding: Finding) -> bool {
    let (operands, body) = (&instruction.operands, instruction.body);
    let result = instruction.of.as_ref().unwrap_or(&operands[0].of);
    let (&Type::Value(from, lanes), &Type::Value(to, _)) = (&operands[0].of, result) else { return false };
    let Some((stem, taken, given)) = function_for(opcode, from, to).filter(|_| lanes <= Some(MOST_LANES))
    else {
        return pass.out.add(finding.advise("work on parts of at most 128 bits, and on `float` or `double`"));
    };
    let route = match pass.redirects.supply(library::function(&stem)) {
        Ok(route) => route,
        Err(why) => return pass.out.add(finding.advise(format!("ptxfix cannot supply it, since {why}"))),
    };
    let (widening, narrowing) = match opcode.as_bytes()[0] {
        b'f' => ("fpext", "trunc"),
        sign => (if sign == b's' { "sext" } else { "zext" }, if to.is_float() { "fptrunc" } else { "trunc" }),
    };

    let statement = instruction.result.unwrap_or(body).to(body);
    let mut block = pass.redirects.block(statement);
    let mut whole = "undef".to_owned();
    for lane in 0..lanes.unwrap_or(1) {
        let mut call = vec![Piece::literal(format!("call {given} @{}(", route.callee))];
        for (index, operand) in operands.iter().enumerate() {
            let mut value = Piece::Source(operand.value.span);
            if lanes.is_some() {
                value =
                    block.around(format!("extractelement {} ", operand.of), value, format!(", i32 {lane}"));
            }
            if from != taken {
                value = block.around(format!("{widening} {from} "), value, format!(" to {taken}"));
            }
            call.extend([Piece::literal(format!("{}{taken} ", if index > 0 { ", " } else { "" })), value]);
        }
        let mut value = block.emit(call.into_iter().chain([Piece::literal(")")]));
        if to != given {
            value = block.emit([Piece::literal(format!("{narrowing} {given} {value} to {to}"))]);
        }
        if lanes.is_some() {
            whole = block
                .emit([Piece::literal(format!("insertelement {result} {whole}, {to} {value}, i32 {lane}"))]);
        }
    }
    let fix = block.replacing(statement, instruction.result);
    let is_made = pass.out.add(finding.repair(format!("now calls `{}`", route.callee), fix));
    if is_made {
        pass.redirects.take(&route, None, &[body]);
    }
    is_made
}

/// The stem of the supplied function, with the type that it takes and the one that it gives.
fn function_for(opcode: &str, from: Scalar, to: Scalar) -> Option<(String, Scalar, Scalar)> {
    Some(match (opcode, from, to) {
        _ if from.bits().max(to.bits()) > 128 => return None,
        ("udiv" | "sdiv" | "urem" | "srem", ..) => (format!("{opcode}128"), WIDE, WIDE),
        // A `half` overflows before a `float` has to round, so nothing is rounded twice.
        ("uitofp" | "sitofp", _, Scalar::Half | Scalar::Float) => {
            (format!("{}128_to_f32", &opcode[..1]), WIDE, Scalar::Float)
        }
        ("uitofp" | "sitofp", _, Scalar::Double) => (format!("{}128_to_f64", &opcode[..1]), WIDE, to),
        ("fptoui" | "fptosi", Scalar::Half | Scalar::Float | Scalar::Double, _) => {
            (format!("f64_to_{}128", &opcode[4..5]), Scalar::Double, WIDE)
        }
        _ => return None,
    })
}

/// The supplied conversions saturate, as `llvm.fptosi.sat` does.
pub(super) fn intrinsics(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(name) = symbol.text() else { continue };
        let is_product = name == b"llvm.smul.with.overflow.i128" && llc.may_predate(19);
        let opcode = ["fptosi", "fptoui"].into_iter().find(|opcode| {
            name.starts_with(b"llvm.fpto") && name.starts_with(format!("llvm.{opcode}.sat.").as_bytes())
        });
        for found in
            symbol.uses().filter(|found| found.role == Role::Callee && (is_product || opcode.is_some()))
        {
            let (Some(site), Some(instruction)) =
                (Call::to(module, found), module.instruction_at(found.statement))
            else {
                continue;
            };
            let message = format!("{} needs a library call, which llc cannot make on a GPU", quoted(name));
            let finding = RULE.error(found.span, message).about(name);
            let is_moved = match (opcode, &site.signature.result) {
                (Some(opcode), Type::Value(WIDE, _)) => replace(pass, opcode, &instruction, finding),
                (Some(_), Type::Value(Scalar::Int(65..), _)) => {
                    pass.out.add(finding.advise("convert to `i128`, and clamp that"))
                }
                (Some(_), _) => continue,
                (None, _) => match pass.redirects.supply(library::function("smul_overflow128")) {
                    Ok(route) => {
                        let mut fix = Fix::default();
                        pass.redirects.redirect(found.span, Some(&site), &route, &mut fix);
                        pass.out
                            .add(finding.repair(format!("now calls `{}`", route.callee), fix))
                            .then(|| pass.redirects.take(&route, None, &[found.span]))
                            .is_some()
                    }
                    Err(why) => pass.out.add(finding.advise(format!("ptxfix cannot supply it, since {why}"))),
                },
            };
            if is_moved {
                pass.redirects.moved.entry(id).or_default().insert(found.span);
            }
        }
        if is_product || opcode.is_some() {
            pass.redirects.retire(id, None, pass.out);
        }
    }
}
