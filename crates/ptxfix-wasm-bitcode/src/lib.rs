//! The reader of bitcode as a WebAssembly module of its own, so that only those who have such a file download it.

use wasm_bindgen::prelude::*;

/// Gives the text of the IR.
#[wasm_bindgen(js_name = toText)]
pub fn to_text(bitcode: &[u8]) -> Result<Vec<u8>, JsError> {
    Ok(ptxfix_bitcode::to_text(bitcode)?.into_bytes())
}
