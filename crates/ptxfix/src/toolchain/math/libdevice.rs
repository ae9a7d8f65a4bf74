//! libdevice's signatures, which CUDA 12 and 13 share.

use std::sync::LazyLock;

use ptxfix_syntax::ir::{Scalar, Signature, Type};
use ptxfix_syntax::text::lists;
use rustc_hash::FxHashMap;

pub(crate) const PREFIX: &str = "__nv_";
/// From sm_75 on, it calls an intrinsic that no llc has.
pub(crate) const FAST_TANH: &str = "__nv_fast_tanhf";

/// Each line of the table is `result parameters: names`, with the names' prefix left out.
static FUNCTIONS: LazyLock<FxHashMap<&str, Signature>> = LazyLock::new(|| {
    let parse = |word: &str| match (Scalar::named(word.trim_end_matches('*').as_bytes()), word.ends_with('*'))
    {
        (Some(scalar), true) => Type::pointer_to(Type::scalar(scalar)),
        (Some(scalar), false) => Type::scalar(scalar),
        (None, _) => Type::Void,
    };
    let mut functions = FxHashMap::default();
    for (types, names) in include_str!("libdevice.txt").lines().filter_map(|line| line.split_once(':')) {
        let mut parameters: Vec<Type> = types.split(' ').map(parse).collect();
        let signature = Signature { result: parameters.remove(0), parameters };
        functions.extend(names.split_whitespace().map(|name| (name, signature.clone())));
    }
    functions
});

/// Looks a function up by its name without the prefix.
pub(crate) fn function(short_name: &str) -> Option<(&'static str, &'static Signature)> {
    FUNCTIONS.get_key_value(short_name).map(|(name, signature)| (*name, signature))
}

/// Whether a function asks `__nvvm_reflect("__CUDA_PREC_SQRT")`, in the libdevice of any CUDA from 11 to 13.
pub(crate) fn asks_for_precision(name: &str) -> bool {
    const ASKING: &str = "sqrtf asinf acosf acoshf asinhf hypotf norm3df norm4df normf jnf";
    name.strip_prefix(PREFIX).is_some_and(|stem| lists(ASKING, stem))
}

pub(crate) fn has(name: &[u8]) -> bool {
    str::from_utf8(name).ok().and_then(|name| name.strip_prefix(PREFIX)).and_then(function).is_some()
}
