//! The TypeScript in `web/glue`, as Rust sees it.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};

#[wasm_bindgen(raw_module = "ptxfix-glue")]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_edit: &JsValue) -> Editor;
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &str);
    #[wasm_bindgen(method, catch)]
    pub async fn open(this: &Editor, file: &File) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;
    #[wasm_bindgen(method)]
    pub fn source(this: &Editor) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn size(this: &Editor) -> usize;
    #[wasm_bindgen(method)]
    pub fn snapshot(this: &Editor) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn restore(this: &Editor, snapshot: &JsValue);
    #[wasm_bindgen(method)]
    pub fn colour(this: &Editor, highlighter: &JsValue);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, findings: &JsValue);
    #[wasm_bindgen(method, js_name = describeWith)]
    pub fn describe_with(this: &Editor, describer: &JsValue);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: usize, column: usize, takes_focus: bool);

    #[derive(Clone, PartialEq)]
    pub type Engine;
    #[wasm_bindgen(constructor)]
    pub fn new(on_crash: &JsValue) -> Engine;
    #[wasm_bindgen(method, catch)]
    pub async fn run(
        this: &Engine,
        source: JsValue,
        options: JsValue,
        name: Option<String>,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn ask(this: &Engine, request: JsValue) -> Result<JsValue, JsValue>;

    pub fn root() -> Element;
    #[wasm_bindgen(js_name = editorBox)]
    pub fn editor_box() -> Element;
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    #[wasm_bindgen(js_name = mayBeBinary, catch)]
    pub async fn may_be_binary(file: &File) -> Result<JsValue, JsValue>;
    pub fn recall(key: &str) -> Option<String>;
    pub fn keep(key: &str, value: Option<&str>);
    pub fn fragment() -> String;
    #[wasm_bindgen(js_name = setFragment)]
    pub fn set_fragment(text: &str);
    pub fn address(relative: &str) -> String;
    pub fn listen(event: &str, callback: &JsValue);
    pub async fn after(milliseconds: u32);
    #[wasm_bindgen(catch)]
    pub async fn copy(text: JsValue) -> Result<(), JsValue>;
    pub fn download(name: &str, bytes: &Uint8Array);
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();
    #[wasm_bindgen(js_name = keepOffline)]
    pub fn keep_offline();
}
