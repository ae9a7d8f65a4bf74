//! The WebAssembly bindings: `fix` for the npm package, and `Session` for the page's worker.

use std::sync::Arc;

use js_sys::{Array, JSON, Object, Reflect, Uint8Array};
use ptxfix::{Library, Options};
use ptxfix_view::protocol::Reply;
use ptxfix_view::{Document, LIBDEVICE};
use serde::Serialize;
use wasm_bindgen::prelude::*;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

fn read_options(options: JsValue) -> Result<Options, JsError> {
    // An empty `kernel` and a false `nvvm` are not written.
    let mut every = Options::default();
    every.kernel.push(String::new());
    every.nvvm = true;
    let known = to_js(&every)?;
    // Each is read alone first. The deserializer would miss a misspelled one, and name no bad one.
    for entry in Object::entries(options.unchecked_ref::<Object>()).iter() {
        let key = entry.unchecked_ref::<Array>().get(0);
        let name = key.as_string().unwrap_or_default();
        if !key.js_in(&known) {
            return Err(JsError::new(&format!("Bad options: unknown field `{name}`")));
        }
        let alone = Object::from_entries(&Array::of1(&entry)).unwrap_or_default();
        if let Err(error) = serde_wasm_bindgen::from_value::<Options>(alone.into()) {
            let is_list = Array::is_array(&Reflect::get(&known, &key).unwrap_or_default());
            let reason = match is_list {
                true => {
                    format!("expected an array of {}", if name == "kernel" { "names" } else { "rule ids" })
                }
                false => error.to_string(),
            };
            return Err(JsError::new(&format!(
                "Bad options: `{name}`: {}",
                reason.trim_start_matches("Error: ")
            )));
        }
    }
    Ok(serde_wasm_bindgen::from_value(options)?)
}

/// Gives the report, and the repaired text as bytes.
#[wasm_bindgen]
pub fn fix(input: Vec<u8>, options: JsValue) -> Result<Array, JsValue> {
    let outcome = ptxfix::fix(input, &read_options(options)?).map_err(JsError::from)?;
    // Shares its code with the page's export. A second serializer of the report would add to every load.
    let report = JSON::parse(&serde_json::to_string_pretty(outcome.report()).map_err(JsError::from)?)?;
    Ok(Array::of2(&report, &Uint8Array::from(&outcome.text()[..])))
}

/// The user's libdevice, read once for all runs.
#[wasm_bindgen]
pub struct Libdevice(Arc<Library>);

#[wasm_bindgen]
impl Libdevice {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &[u8]) -> Result<Libdevice, JsError> {
        let library = Library::new(LIBDEVICE, text).ok().filter(Library::is_libdevice);
        Ok(Self(Arc::new(library.ok_or_else(|| JsError::new("It is not libdevice."))?)))
    }

    /// Starts a run that links with it.
    pub fn session(
        &self,
        input: Vec<u8>,
        options: JsValue,
        name: Option<String>,
    ) -> Result<Session, JsError> {
        Ok(Session(Document::new(input, read_options(options)?, name.as_deref(), Some(Arc::clone(&self.0)))?))
    }
}

/// One run, which the page asks for rows.
#[wasm_bindgen]
pub struct Session(Document);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(input: Vec<u8>, options: JsValue, name: Option<String>) -> Result<Session, JsError> {
        Ok(Self(Document::new(input, read_options(options)?, name.as_deref(), None)?))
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
