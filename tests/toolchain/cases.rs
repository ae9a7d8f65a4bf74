use crate::judge::{Toolchain, about, check_all, libdevice_calls, require};
use crate::support::{cases, fix};

/// The `warn` cases that have no machine code to keep, and what ptxas says of both input and output.
const REJECTED_WARN_CASES: [(&str, &str); 2] = [
    ("names/unknown-intrinsic.ll", "Parsing error near '.gpu'"),
    ("math/foreign-log.ll", "Unresolved extern function 'log'"),
];

#[test]
fn every_case_builds_as_its_row_says() {
    check_all(&cases(), |case| {
        about(&case.path, || {
            let tools =
                Toolchain { llvm: case.llvm, ptxas: case.ptxas, ptxas_flags: case.ptxas_flags.clone() };
            let fixed = fix(case.input(), &case.flags);
            let before = tools.build(&case.input());
            match &case.expect[..] {
                "error" => require(before.is_err(), "the toolchain accepts it"),
                "warn" => {
                    let after = tools.build(&fixed.bytes);
                    match REJECTED_WARN_CASES.iter().find(|(file, _)| case.path.ends_with(file)) {
                        Some((_, complaint)) => [before, after].iter().try_for_each(|verdict| {
                            let is_rejected = verdict.as_ref().is_err_and(|said| said.contains(complaint));
                            require(is_rejected, format!("no \"{complaint}\" in {verdict:?}"))
                        }),
                        None => require(after?.code == before?.code, "the machine code changed"),
                    }
                }
                "clean" => {
                    let before = before?;
                    require(
                        !before.code.is_empty() && tools.build(&fixed.bytes)? == before,
                        "the program changed",
                    )
                }
                expect => {
                    let (after, good) = (tools.build(&fixed.bytes)?, tools.build(&case.reference())?);
                    let mut calls = libdevice_calls(&fixed.bytes);
                    calls.remove("__nv_fsqrt_rn");
                    require(calls == libdevice_calls(&case.reference()), format!("it calls {calls:?}"))?;
                    require(!good.code.is_empty() && after.kernels == good.kernels, "the kernels differ")?;
                    require(
                        expect == "builds" || after.code == good.code,
                        "the machine code differs from the reference's",
                    )
                }
            }
        })
    });
}
