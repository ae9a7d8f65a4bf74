//! What a module asks of its `.version` and its `.target`.

use ptxfix_isa::Need;
use ptxfix_syntax::Span;

use super::module::Module;
use crate::toolchain::ptx_features;

/// An opcode or another feature, with all its uses that have one need.
#[derive(Clone)]
pub(crate) struct Demand {
    pub feature: Vec<u8>,
    /// Nothing where the table lacks the feature.
    pub need: Option<Need>,
    pub first: Span,
    pub uses: usize,
}

impl Demand {
    pub fn new(feature: &[u8], need: Option<Need>, places: &[Span]) -> Option<Self> {
        Some(Self { feature: feature.to_vec(), need, first: *places.iter().min()?, uses: places.len() })
    }
}

impl Module<'_> {
    /// In the order of the text. An opcode that no version has is left out.
    pub fn demands(&self) -> Vec<Demand> {
        let features =
            self.features.iter().map(|(name, places)| Demand::new(name, ptx_features::need(name), places));
        let mut demands: Vec<Demand> = features.flatten().collect();
        for (name, opcode) in &self.opcodes {
            let signatures = opcode.signatures.iter().zip(&opcode.places);
            demands
                .extend(signatures.filter_map(|(found, places)| Demand::new(name, Some(found.need), places)));
        }
        demands.sort_by_cached_key(|demand| demand.first);
        demands
    }
}
