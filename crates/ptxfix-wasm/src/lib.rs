//! The WebAssembly bindings: `fix` for the npm package, and `Session` for the page's worker.

use js_sys::Uint8Array;
use ptxfix::{Options, Report};
use ptxfix_view::Document;
use ptxfix_view::protocol::Reply;
use serde::Serialize;
use wasm_bindgen::prelude::*;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// Goes through a JSON value, since only that way is a misspelled option noticed.
fn read_options(options: JsValue) -> Result<Options, JsError> {
    let options: serde_json::Value = serde_wasm_bindgen::from_value(options)?;
    serde_json::from_value(options).map_err(|error| JsError::new(&format!("Bad options: {error}")))
}

#[wasm_bindgen]
pub fn fix(input: Vec<u8>, options: JsValue) -> Result<JsValue, JsError> {
    #[derive(Serialize)]
    struct Fixed<'a> {
        text: &'a str,
        #[serde(flatten)]
        report: &'a Report,
    }
    let outcome = ptxfix::fix(input, &read_options(options)?)?;
    let text = String::from_utf8(outcome.text())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    to_js(&Fixed { text: &text, report: outcome.report() })
}

/// One run, which the page asks for rows.
#[wasm_bindgen]
pub struct Session(Document);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(input: Vec<u8>, options: JsValue, name: Option<String>) -> Result<Session, JsError> {
        Ok(Self(Document::new(input, read_options(options)?, name.as_deref())?))
    }

    pub fn summary(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.summary())
    }

    pub fn answer(&mut self, request: JsValue) -> Result<JsValue, JsError> {
        match self.0.answer(&serde_wasm_bindgen::from_value(request)?) {
            Reply::Bytes(bytes) => Ok(Uint8Array::from(&bytes[..]).into()),
            reply => to_js(&reply),
        }
    }
}
