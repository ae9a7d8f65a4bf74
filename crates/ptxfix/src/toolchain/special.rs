//! The special registers of ptxas 12.9 and 13.5. They are reserved under every `.version` and `.target`.

use ptxfix_isa::{Class, Type};
use ptxfix_syntax::ptx::lex;

use ptxfix_syntax::text::lossy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Special {
    /// Read through `.x`, `.y` and `.z`.
    Vector,
    /// Of this many bits.
    Scalar(u8),
}

impl Special {
    /// For a vector, that of an element.
    pub fn of_type(self) -> Type {
        let bits = if let Self::Scalar(bits) = self { bits } else { 32 };
        Type::of(Class::Integer, bits.into()).unwrap_or(Type::PRED)
    }
}

const VECTORS: [&str; 8] =
    ["%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid"];

const WIDE: [&str; 7] = [
    "%clock64",
    "%globaltimer",
    "%gridid",
    "%current_graph_exec",
    "%stackend",
    "%stackinit_entry",
    "%perctamemoryoffset",
];

#[rustfmt::skip]
const NARROW: [&str; 29] = [
    "%laneid", "%warpid", "%nwarpid", "%smid", "%nsmid", "%clock", "%clock_hi", "%globaltimer_lo", "%globaltimer_hi",
    "%lanemask_eq", "%lanemask_le", "%lanemask_lt", "%lanemask_ge", "%lanemask_gt",
    "%cluster_ctarank", "%cluster_nctarank", "%total_smem_size", "%dynamic_smem_size", "%aggr_smem_size",
    "%reserved_smem_offset_0", "%reserved_smem_offset_1", "%reserved_smem_offset_begin",
    "%reserved_smem_offset_end", "%reserved_smem_offset_cap",
    "%sm_ctaid", "%tcgen05_tmem_cols", "%perctamemorysize", "%locality_domain_id",
    "%locality_domain_supplemental_sm",
];

pub(crate) fn register(name: &[u8]) -> Option<Special> {
    let is_among = |names: &[&str]| names.iter().any(|known| known.as_bytes() == name);
    match name {
        [b'%', b'p', b'm', b'0'..=b'7'] => Some(Special::Scalar(32)),
        [b'%', b'p', b'm', b'0'..=b'7', b'_', b'6', b'4'] => Some(Special::Scalar(64)),
        [b'%', b'e', b'n', b'v', b'r', b'e', b'g', index @ ..] => {
            matches!(index, [b'0'..=b'9'] | [b'1' | b'2', b'0'..=b'9'] | [b'3', b'0' | b'1'])
                .then_some(Special::Scalar(32))
        }
        b"%is_explicit_cluster" => Some(Special::Scalar(1)),
        // Compilers' own registers, such as `%rd12`, need no search.
        [.., b'0'..=b'9'] if name.get(3).is_none_or(u8::is_ascii_digit) => None,
        [b'%', ..] if is_among(&VECTORS) => Some(Special::Vector),
        [b'%', ..] if is_among(&WIDE) => Some(Special::Scalar(64)),
        [b'%', ..] if is_among(&NARROW) => Some(Special::Scalar(32)),
        _ => None,
    }
}

/// Whether a range of this stem can have a special register for a member.
pub(crate) fn has_stem(stem: &[u8]) -> bool {
    stem.starts_with(b"%pm") || matches!(stem, b"%envreg" | b"%clock" | b"%reserved_smem_offset_")
}

/// The special register that `$tid.x` or `tid.x` was meant as.
pub(crate) fn meant_by(name: &[u8]) -> Option<String> {
    let meant = [b"%", name.strip_prefix(b"$").unwrap_or(name)].concat();
    register(&meant[..lex::identifier(&meant, 0)]).map(|_| lossy(&meant))
}
