//! Cuts libdevice down to what PTX calls, with nvcc's default precision. As a whole, it does not compile.

use super::Command;
use crate::job::Setup;
use crate::toolchain::TRIPLE;
use crate::toolchain::math::libdevice::asks_for_precision;

/// libdevice asks `__nvvm_reflect("__CUDA_PREC_SQRT")` whether to be precise. llc answers 0, and before
/// LLVM 22 has no flag to change that. This definition answers 1 to each `__CUDA_P…`, and passes
/// `__CUDA_ARCH` and `__CUDA_FTZ` on to llc. Every release reads its typed pointers.
const PRECISE: &str = "declare i32 @llvm.nvvm.reflect(i8*) \
    define i32 @__nvvm_reflect(i8* %name) alwaysinline { \
        %at = getelementptr i8, i8* %name, i64 7 \
        %letter = load i8, i8* %at \
        %precise = icmp eq i8 %letter, 80 \
        %other = call i32 @llvm.nvvm.reflect(i8* %name) \
        %answer = select i1 %precise, i32 1, i32 %other \
        ret i32 %answer \
    }";

/// Writes bitcode that exports just `functions`.
pub(super) fn extract(setup: &Setup, functions: &[&str], bitcode: &str) -> Vec<Command> {
    let make_precise = functions.iter().any(|name| asks_for_precision(name)).then(|| {
        let link = setup.llvm_tool("llvm-link").reading(PRECISE).arg("--suppress-warnings");
        link.arg(setup.libdevice()).args(["-", "-o", bitcode])
    });
    let cut = setup
        .llvm_tool("opt")
        .arg(format!("-mtriple={TRIPLE}"))
        .arg("-passes=internalize,globaldce,always-inline,instsimplify,globaldce")
        .arg(format!("-internalize-public-api-list={}", functions.join(",")))
        .arg(if make_precise.is_some() { bitcode.into() } else { setup.libdevice() })
        .args(["-o", bitcode]);
    make_precise.into_iter().chain([cut]).collect()
}
