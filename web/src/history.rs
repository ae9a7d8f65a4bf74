//! Typed calls to the history of texts.

use js_sys::{Reflect, Uint8Array};
use ptxfix::Options;
use ptxfix_view::stored::{NEWER, Work};
use serde::Deserialize;
use wasm_bindgen::prelude::Closure;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::engine::to_js;
use crate::glue;
use crate::loading::{Origin, Text};
use crate::saves::Unsaved;

const VERSION: f64 = 1.0;

#[derive(Clone, PartialEq)]
pub struct History(glue::History);

pub enum Removal {
    /// The entry with this id.
    One(String),
    All,
}

/// An entry, as the list shows it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: String,
    pub name: Option<String>,
    pub preview: String,
    pub size: usize,
    /// A later release may have written options that this one cannot read.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    options: JsValue,
    pub when: String,
    pub is_own: bool,
    pub is_current: bool,
}

impl Row {
    /// Its options as the command line spells them, if it has any.
    pub fn flags(&self) -> Option<String> {
        let command =
            serde_wasm_bindgen::from_value::<Options>(self.options.clone()).ok()?.command_line("file");
        command.strip_prefix("ptxfix file ").map(str::to_owned)
    }
}

impl History {
    /// `on_removed` is called when the text in the editor is removed from it.
    pub fn new(on_removed: impl Fn(Unsaved) + 'static) -> Self {
        let on_removed = Closure::<dyn Fn(bool)>::new(move |is_evicted| {
            on_removed(if is_evicted { Unsaved::Evicted } else { Unsaved::Removed })
        });
        Self(glue::History::new(&on_removed.into_js_value()))
    }

    /// Nothing where there is no entry, or no storage.
    pub async fn last(&self) -> Option<String> {
        self.0.last().await.ok()?.as_string()
    }

    pub async fn read(&self, id: &str, is_picked: bool) -> Result<Text, String> {
        let entry = self.0.read(id).await.ok().filter(JsValue::is_object);
        let entry = entry.ok_or("That text is no longer in the history.")?;
        let field = |name: &str| Reflect::get(&entry, &name.into()).unwrap_or_default();
        let options = serde_wasm_bindgen::from_value(field("options")).ok();
        Ok(Text {
            options: Some(options.filter(|_| field("version") == VERSION).ok_or(NEWER)?),
            bytes: field("bytes").unchecked_into(),
            name: field("name").as_string(),
            origin: Origin::History { entry, is_picked },
            is_held: false,
        })
    }

    /// Nothing where there is no storage.
    pub async fn list(&self) -> Option<Vec<Row>> {
        serde_wasm_bindgen::from_value(self.0.list().await.ok()?).ok()
    }

    /// Another text is in the editor, which may be that of an entry.
    pub fn turn_to(&self, entry: Option<&JsValue>) {
        self.0.turn_to(entry.unwrap_or(&JsValue::UNDEFINED));
    }

    /// The write starts at once, so it also happens while the page closes.
    pub fn save(&self, bytes: &Uint8Array, name: Option<String>, options: &Options) -> JsFuture {
        self.0.save(bytes, name, to_js(options)).into()
    }

    /// Adds a text that no open tab has, and tells whether it could.
    pub async fn adopt(&self, work: &Work) -> bool {
        self.0.adopt(&work.text[..].into(), work.name.clone(), to_js(&work.options)).await.is_ok()
    }

    /// The list shows what a failure has left.
    pub async fn remove(&self, removal: Removal) {
        let _ = match removal {
            Removal::One(id) => self.0.remove(vec![id]).await,
            Removal::All => self.0.clear().await,
        };
    }
}
