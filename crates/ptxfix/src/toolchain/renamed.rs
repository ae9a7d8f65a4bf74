//! Intrinsics that an older toolchain has under another name, or only as an instruction of PTX.

use ptxfix_ir::dialects::intrinsic_stem;

use super::{Toolchain, nvvm};

/// A name without its types, the older name, and the first release that has the newer.
const RENAMED: [(&str, &str, u32); 12] = [
    ("vector.interleave2", "experimental.vector.interleave2", 19),
    ("vector.deinterleave2", "experimental.vector.deinterleave2", 19),
    ("vector.partial.reduce.add", "experimental.vector.partial.reduce.add", 22),
    ("vector.insert", "experimental.vector.insert", 15),
    ("vector.extract", "experimental.vector.extract", 15),
    ("get.rounding", "flt.rounds", 16),
    ("vector.reverse", "experimental.vector.reverse", 19),
    ("vector.splice", "experimental.vector.splice", 19),
    ("stepvector", "experimental.stepvector", 20),
    ("memset.inline", "memset", 15),
    ("nvvm.barrier.cta.sync.aligned.all", "nvvm.barrier.n", 21),
    ("nvvm.barrier.cta.sync.all", "nvvm.barrier.sync", 21),
];

/// The intrinsics that had no types in their names before a release.
const UNMANGLED: [(&str, u32); 6] = [
    ("stacksave", 18),
    ("stackrestore", 18),
    ("va_start", 19),
    ("va_end", 19),
    ("va_copy", 19),
    ("eh.typeid.for", 19),
];

/// An NVVM intrinsic that is one instruction, that instruction, and the constraints of its operands.
const INSTRUCTIONS: [(&str, &str, &str); 37] = [
    ("barrier.cta.sync.aligned.count", "bar.sync $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.sync.count", "barrier.sync $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.arrive.aligned.count", "bar.arrive $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.arrive.count", "barrier.arrive $0, $1;", "r,r,~{memory}"),
    ("barrier", "bar.sync $0, $1;", "r,r,~{memory}"),
    ("bar.sync", "bar.sync $0;", "r,~{memory}"),
    ("rcp.approx.ftz.f", "rcp.approx.ftz.f32 $0, $1;", "=f,f"),
    ("idp4a.s.s", "dp4a.s32.s32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.s.u", "dp4a.s32.u32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.u.s", "dp4a.u32.s32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.u.u", "dp4a.u32.u32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("cp.async.ca.shared.global.4", "cp.async.ca.shared.global [$0], [$1], 4;", "l,l,~{memory}"),
    ("cp.async.ca.shared.global.8", "cp.async.ca.shared.global [$0], [$1], 8;", "l,l,~{memory}"),
    ("cp.async.ca.shared.global.16", "cp.async.ca.shared.global [$0], [$1], 16;", "l,l,~{memory}"),
    ("cp.async.cg.shared.global.16", "cp.async.cg.shared.global [$0], [$1], 16;", "l,l,~{memory}"),
    ("cp.async.commit.group", "cp.async.commit_group;", "~{memory}"),
    ("cp.async.wait.group", "cp.async.wait_group $0;", "n,~{memory}"),
    ("cp.async.wait.all", "cp.async.wait_all;", "~{memory}"),
    ("activemask", "activemask.b32 $0;", "=r"),
    ("nanosleep", "nanosleep.u32 $0;", "r"),
    ("exit", "exit;", "~{memory}"),
    ("read.ptx.sreg.globaltimer", "mov.u64 $0, %globaltimer;", "=l"),
    ("div.full", "div.full.f32 $0, $1, $2;", "=f,f,f"),
    ("div.full.ftz", "div.full.ftz.f32 $0, $1, $2;", "=f,f,f"),
    ("ex2.approx.f32", "ex2.approx.f32 $0, $1;", "=f,f"),
    ("ex2.approx.ftz.f32", "ex2.approx.ftz.f32 $0, $1;", "=f,f"),
    ("fabs.f32", "abs.f32 $0, $1;", "=f,f"),
    ("fabs.ftz.f32", "abs.ftz.f32 $0, $1;", "=f,f"),
    ("fabs.f64", "abs.f64 $0, $1;", "=d,d"),
    ("redux.sync.add", "redux.sync.add.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.min", "redux.sync.min.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.max", "redux.sync.max.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.umin", "redux.sync.min.u32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.umax", "redux.sync.max.u32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.and", "redux.sync.and.b32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.or", "redux.sync.or.b32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.xor", "redux.sync.xor.b32 $0, $1, $2;", "=r,r,r"),
];

/// The name by which a toolchain knows an intrinsic, if that is an older one. Both are without `llvm.`.
pub(crate) fn older_name(toolchain: Toolchain, name: &str) -> Option<String> {
    let stem = intrinsic_stem(name);
    let (_, older, _) =
        RENAMED.iter().find(|&&(newer, _, since)| newer == stem && toolchain.release < since)?;
    Some(format!("{older}{}", &name[stem.len()..])).filter(|older| toolchain.has_intrinsic(older.as_bytes()))
}

/// The asm and its constraints for an NVVM intrinsic that a toolchain lacks.
pub(crate) fn instruction(toolchain: Toolchain, name: &str) -> Option<(&'static str, &'static str)> {
    let own = name.strip_prefix("nvvm.")?;
    let &(_, text, constraints) = INSTRUCTIONS.iter().find(|(known, ..)| *known == own)?;
    (!nvvm::is_known_to(toolchain, own)).then_some((text, constraints))
}

/// Whether a toolchain knows an intrinsic only by its stem, without the types.
pub(crate) fn is_unmangled(toolchain: Toolchain, stem: &str) -> bool {
    UNMANGLED.iter().any(|&(own, since)| toolchain.release < since && own == stem)
}
