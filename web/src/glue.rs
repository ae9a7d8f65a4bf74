//! The TypeScript in `web/glue`, as Rust sees it.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};

#[wasm_bindgen(raw_module = "ptxfix-glue")]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_edit: &JsValue) -> Editor;
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, bytes: &Uint8Array, is_example: bool);
    #[wasm_bindgen(method)]
    pub fn clear(this: &Editor) -> bool;
    #[wasm_bindgen(method, js_name = askBeforeReplacing)]
    pub fn ask_before_replacing(this: &Editor, is_on: bool);
    #[wasm_bindgen(method, js_name = mayReplace)]
    pub fn may_replace(this: &Editor) -> bool;
    #[wasm_bindgen(method)]
    pub fn bytes(this: &Editor) -> Uint8Array;
    #[wasm_bindgen(method, js_name = bytesBeforeEdit)]
    pub fn bytes_before_edit(this: &Editor) -> Uint8Array;
    #[wasm_bindgen(method)]
    pub fn size(this: &Editor) -> usize;
    #[wasm_bindgen(method)]
    pub fn find(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn wrap(this: &Editor, is_on: bool);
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
    pub fn new(on_failure: &JsValue) -> Engine;
    #[wasm_bindgen(method, catch)]
    pub async fn run(
        this: &Engine,
        source: &Uint8Array,
        options: JsValue,
        name: Option<String>,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = tryOut)]
    pub async fn try_out(this: &Engine, source: &Uint8Array) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn ask(this: &Engine, request: JsValue) -> Result<JsValue, JsValue>;

    #[derive(Clone, PartialEq)]
    pub type History;
    #[wasm_bindgen(constructor)]
    pub fn new(on_removed: &JsValue) -> History;
    #[wasm_bindgen(method, catch)]
    pub async fn last(this: &History) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn read(this: &History, id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn list(this: &History) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = turnTo)]
    pub fn turn_to(this: &History, entry: &JsValue);
    #[wasm_bindgen(method)]
    pub fn save(this: &History, bytes: &Uint8Array, name: Option<String>, options: JsValue) -> Promise;
    #[wasm_bindgen(method, catch)]
    pub async fn adopt(
        this: &History,
        bytes: &Uint8Array,
        name: Option<String>,
        options: JsValue,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn remove(this: &History, ids: Vec<String>) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub async fn clear(this: &History) -> Result<(), JsValue>;

    pub type RowSelection;
    #[wasm_bindgen(constructor)]
    pub fn new(scroller: &Element, on_too_long: &JsValue) -> RowSelection;
    #[wasm_bindgen(method)]
    pub fn reset(this: &RowSelection, text: &JsValue);

    #[wasm_bindgen(js_name = showAnswer)]
    pub async fn show_answer(log: &str, has_code: bool) -> JsValue;
    #[wasm_bindgen(js_name = showAnswerIfLog)]
    pub async fn show_answer_if_log(input: &Uint8Array) -> JsValue;

    #[wasm_bindgen(js_name = isBitcode)]
    pub fn is_bitcode(bytes: &Uint8Array) -> bool;
    #[wasm_bindgen(js_name = bitcodeToText, catch)]
    pub async fn bitcode_to_text(bitcode: &Uint8Array) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = restoreLibdevice, catch)]
    pub async fn restore_libdevice(engine: &Engine) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = adoptLibdevice, catch)]
    pub async fn adopt_libdevice(engine: &Engine, file: &File) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = removeLibdevice)]
    pub async fn remove_libdevice(engine: &Engine) -> JsValue;
    #[wasm_bindgen(js_name = chooseFile)]
    pub fn choose_file(on_chosen: &JsValue);

    pub fn root() -> Element;
    #[wasm_bindgen(js_name = editorBox)]
    pub fn editor_box() -> Element;
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    #[wasm_bindgen(js_name = mayBeBinary)]
    pub fn may_be_binary(bytes: &Uint8Array) -> bool;
    #[wasm_bindgen(js_name = bytesOf, catch)]
    pub async fn bytes_of(file: &File) -> Result<JsValue, JsValue>;
    pub fn recall(shelf: &str, key: &str) -> Option<String>;
    pub fn keep(shelf: &str, key: &str, value: Option<&str>);
    pub fn fragment() -> String;
    #[wasm_bindgen(js_name = setFragment)]
    pub fn set_fragment(text: &str);
    pub fn address(relative: &str) -> String;
    pub fn listen(event: &str, callback: &JsValue);
    #[wasm_bindgen(js_name = onCopyKey)]
    pub fn on_copy_key(callback: &JsValue);
    #[wasm_bindgen(js_name = onResize)]
    pub fn on_resize(element: &Element, callback: &JsValue);
    #[wasm_bindgen(js_name = askBeforeLeaving)]
    pub fn ask_before_leaving(is_on: bool);
    pub fn ask(question: &str) -> bool;
    pub async fn painted();
    pub async fn after(milliseconds: u32);
    #[wasm_bindgen(catch)]
    pub async fn copy(text: JsValue) -> Result<(), JsValue>;
    pub fn download(name: &str, bytes: &Uint8Array);
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();
    #[wasm_bindgen(js_name = keepOffline)]
    pub fn keep_offline();
}

pub fn js_fn(callback: impl Fn() + 'static) -> JsValue {
    Closure::<dyn Fn()>::new(callback).into_js_value()
}
