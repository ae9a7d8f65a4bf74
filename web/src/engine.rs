//! Typed calls to the worker.

use std::rc::Rc;

use ptxfix::Options;
use ptxfix_view::protocol::{Request, Summary};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::glue::Engine;

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

/// A handle on a finished run. Two are equal only if they are the same run.
#[derive(Clone)]
pub struct Run {
    engine: Engine,
    pub summary: Rc<Summary>,
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.summary, &other.summary)
    }
}

impl Run {
    /// Gives nothing if a newer run superseded this one.
    pub async fn start(
        engine: Engine,
        source: JsValue,
        options: Options,
        name: Option<String>,
    ) -> Result<Option<Self>, String> {
        let summary = engine
            .run(source, to_js(&options), name)
            .await
            .map_err(|reason| reason.as_string().unwrap_or_default())?;
        Ok(serde_wasm_bindgen::from_value(summary)
            .ok()
            .map(|summary| Self { engine, summary: Rc::new(summary) }))
    }

    /// Gives `undefined` if the worker no longer holds an outcome.
    pub async fn ask_raw(&self, request: &Request) -> JsValue {
        self.engine.ask(to_js(request)).await.unwrap_or_default()
    }

    pub async fn ask<T: DeserializeOwned>(&self, request: &Request) -> Option<T> {
        serde_wasm_bindgen::from_value(self.ask_raw(request).await).ok()
    }
}

/// The answer to a request. The last one stays until the next arrives, so nothing flickers.
#[hook]
pub fn use_answer<T>(run: &Option<Run>, request: Request) -> Option<T>
where
    T: DeserializeOwned,
{
    serde_wasm_bindgen::from_value(use_raw_answer(run, request)).ok().filter(|_| run.is_some())
}

/// Not generic, so that the page carries one copy of it.
#[hook]
fn use_raw_answer(run: &Option<Run>, request: Request) -> JsValue {
    let answer = use_state(JsValue::undefined);
    let setter = answer.setter();
    // The worker answers in order, so the newest answer is always the last.
    use_effect_with((run.clone(), request), move |(run, request)| match (run.clone(), request.clone()) {
        (Some(run), request) => spawn_local(async move {
            let value = run.ask_raw(&request).await;
            if !value.is_undefined() {
                setter.set(value);
            }
        }),
        (None, _) => setter.set(JsValue::undefined()),
    });
    (*answer).clone()
}
