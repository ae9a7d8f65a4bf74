//! The properties of a kernel that NVPTX reads from attributes or from `!nvvm.annotations`, and which toolchain reads
//! which spelling. A toolchain silently ignores a spelling that it does not know.

use super::Toolchain;

pub(crate) struct Property {
    /// With its quotes.
    attribute: &'static str,
    /// The first llc that reads the attribute. libNVVM reads none of them.
    attribute_since: u32,
    /// The keys of its annotations for llc, one for each axis, and the first release that reads them.
    in_llc: Option<(Keys, u32)>,
    in_libnvvm: Option<Keys>,
}

type Keys = &'static [&'static str];

/// How a toolchain wants a property.
#[derive(PartialEq, Eq)]
pub(crate) enum Spelling {
    /// It reads the attribute, and upgrades any annotation.
    Attribute,
    Annotations(Keys),
    Lacking,
}

const fn everywhere(attribute: &'static str, keys: Keys) -> Property {
    Property { attribute, attribute_since: 21, in_llc: Some((keys, 14)), in_libnvvm: Some(keys) }
}

const CLUSTER_DIM: Keys = &["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"];
pub(crate) const GRID_CONSTANT: Keys = &["grid_constant"];

static PROPERTIES: [Property; 8] = [
    everywhere("\"nvvm.maxntid\"", &["maxntidx", "maxntidy", "maxntidz"]),
    everywhere("\"nvvm.reqntid\"", &["reqntidx", "reqntidy", "reqntidz"]),
    everywhere("\"nvvm.minctasm\"", &["minctasm"]),
    everywhere("\"nvvm.maxnreg\"", &["maxnreg"]),
    Property { in_llc: Some((CLUSTER_DIM, 20)), ..everywhere("\"nvvm.cluster_dim\"", CLUSTER_DIM) },
    Property {
        in_llc: Some((&["maxclusterrank"], 18)),
        ..everywhere("\"nvvm.maxclusterrank\"", &["cluster_max_blocks"])
    },
    Property {
        attribute_since: 22,
        in_llc: Some((GRID_CONSTANT, 19)),
        ..everywhere("\"nvvm.grid_constant\"", GRID_CONSTANT)
    },
    Property { attribute: "\"nvvm.blocksareclusters\"", attribute_since: 22, in_llc: None, in_libnvvm: None },
];

impl Property {
    /// Takes a name with its quotes.
    pub fn of_attribute(name: &str) -> Option<&'static Self> {
        PROPERTIES.iter().find(|property| property.attribute == name)
    }

    /// The property that an annotation's key sets, and the axis.
    pub fn of_annotation(key: &[u8]) -> Option<(&'static Self, usize)> {
        PROPERTIES.iter().find_map(|property| {
            let mut spellings = property.in_llc.map(|(keys, _)| keys).into_iter().chain(property.in_libnvvm);
            Some((property, spellings.find_map(|keys| keys.iter().position(|own| own.as_bytes() == key))?))
        })
    }

    pub fn spelling(&self, toolchain: Toolchain) -> Spelling {
        let keys = match self.in_llc {
            _ if toolchain.is_libnvvm => self.in_libnvvm,
            _ if toolchain.release >= self.attribute_since => return Spelling::Attribute,
            in_llc => in_llc.filter(|&(_, since)| toolchain.release >= since).map(|(keys, _)| keys),
        };
        keys.map_or(Spelling::Lacking, Spelling::Annotations)
    }
}
