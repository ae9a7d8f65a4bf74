//! What a conversion may drop, since a program does the same on a GPU without it. Nothing else may be dropped.

use ptxfix_syntax::text::lists;

/// Attributes that permit an optimization, ask for instrumentation, or concern only a CPU. `alignstack` is here for
/// its use on a whole function.
const ATTRIBUTES: &str = "alignstack allocalign allockind allocptr byref coro_elide_safe coro_only_destroy_when_complete \
    dead_on_return dead_on_unwind disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot \
    hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly initializes mustprogress nobuiltin \
    nocallback nocreateundeforpoison nodivergencesource noext nofpclass nofree noimplicitfloat nomerge nonlazybind \
    noprofile noredzone nosanitize_bounds nosanitize_coverage nosync noundef optdebug range safestack \
    sanitize_address sanitize_alloc_token sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type skipprofile \
    speculative_load_hardening ssp sspreq sspstrong uwtable vscale_range willreturn writable writeonly";

/// Intrinsics that give nothing, and only inform the optimizer.
const INTRINSICS: &str =
    "dbg.assign experimental.noalias.scope.decl fake.use invariant.end prefetch pseudoprobe var.annotation";

pub(crate) fn has_attribute(name: &[u8]) -> bool {
    lists(ATTRIBUTES, name)
}

/// Takes the name between `llvm.` and the types.
pub(crate) fn has_intrinsic(stem: &str) -> bool {
    lists(INTRINSICS, stem.as_bytes())
}
