//! The WebAssembly bindings: `fix` for the npm package, and `Session` for the page's worker.

use js_sys::{JSON, Object, Reflect, Uint8Array};
use ptxfix::Options;
use ptxfix_view::Document;
use ptxfix_view::protocol::Reply;
use serde::Serialize;
use wasm_bindgen::prelude::*;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

fn read_options(options: JsValue) -> Result<Options, JsError> {
    // The deserializer asks only for the fields that it knows, so it would miss a misspelled one.
    let known = to_js(&Options::default())?;
    if let Some(key) = Object::keys(options.unchecked_ref::<Object>()).iter().find(|key| !key.js_in(&known)) {
        return Err(JsError::new(&format!(
            "Bad options: unknown field `{}`",
            key.as_string().unwrap_or_default()
        )));
    }
    serde_wasm_bindgen::from_value(options).map_err(|error| JsError::new(&format!("Bad options: {error}")))
}

#[wasm_bindgen]
pub fn fix(input: Vec<u8>, options: JsValue) -> Result<JsValue, JsValue> {
    let outcome = ptxfix::fix(input, &read_options(options)?).map_err(JsError::from)?;
    // Shares its code with the page's export. A second serializer of the report would add to every load.
    let fixed = JSON::parse(&serde_json::to_string_pretty(outcome.report()).map_err(JsError::from)?)?;
    let text = String::from_utf8(outcome.text())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Reflect::set(&fixed, &"text".into(), &text.into())?;
    Ok(fixed)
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
