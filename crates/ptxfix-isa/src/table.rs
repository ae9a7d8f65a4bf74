//! The table, read on first use.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::form::{Clause, Form};
use crate::{Need, notation};

macro_rules! joined {
    ($($family:literal)*) => {
        concat!($(include_str!(concat!("../table/", $family, ".txt")), "\n",)*)
    };
}

const SOURCE: &str = joined! {
    "common" "integer" "float" "half" "logic" "compare" "move" "convert" "memory" "atomic" "control"
    "warp" "barrier" "mbarrier" "copy" "tensor" "multimem" "fabric" "texture" "surface" "wmma" "mma"
    "wgmma" "tcgen05" "video"
};

struct Paragraph {
    rows: Vec<&'static str>,
    clauses: Vec<Clause>,
}

static TEXT: LazyLock<String> = LazyLock::new(|| notation::expand(SOURCE));

static PARAGRAPHS: LazyLock<Vec<Paragraph>> = LazyLock::new(|| {
    TEXT.split("\n\n").map(notation::paragraph).map(|(rows, clauses)| Paragraph { rows, clauses }).collect()
});

/// By mnemonic.
static FORMS: LazyLock<FxHashMap<&str, Vec<Form>>> = LazyLock::new(|| {
    let mut forms: FxHashMap<&str, Vec<Form>> = FxHashMap::default();
    for paragraph in PARAGRAPHS.iter() {
        for form in paragraph.rows.iter().flat_map(|row| notation::forms(row, &paragraph.clauses)) {
            forms.entry(form.mnemonic()).or_default().push(form);
        }
    }
    forms
});

static MODIFIERS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| FORMS.values().flatten().flat_map(Form::words).collect());

static FEATURES: LazyLock<FxHashMap<&str, Need>> = LazyLock::new(|| {
    let rows = include_str!("../table/features.txt").lines().filter(|line| !line.starts_with('#'));
    let row = |(names, need): (&'static str, &str)| {
        let need = notation::need(need);
        names.split_whitespace().map(move |name| (name, need))
    };
    rows.filter_map(|line| line.split_once(';')).flat_map(row).collect()
});

/// The forms of the instructions whose names start with a mnemonic such as `mul`.
pub fn forms_of(mnemonic: &str) -> &'static [Form] {
    FORMS.get(mnemonic).map_or(&[], Vec::as_slice)
}

pub(crate) fn mnemonics() -> impl Iterator<Item = &'static str> {
    FORMS.keys().copied()
}

/// Every form, in the order of the mnemonics.
pub fn forms() -> Vec<&'static Form> {
    let mut forms: Vec<&Form> = FORMS.values().flatten().collect();
    forms.sort_by_key(|form| form.mnemonic());
    forms
}

/// The clauses of a paragraph without rows hold for every form.
pub(crate) fn general_clauses() -> impl Iterator<Item = &'static Clause> {
    static GENERAL: LazyLock<Vec<&Clause>> = LazyLock::new(|| {
        PARAGRAPHS.iter().filter(|found| found.rows.is_empty()).flat_map(|found| &found.clauses).collect()
    });
    GENERAL.iter().copied()
}

/// Whether some instruction takes a word.
pub(crate) fn is_modifier(word: &str) -> bool {
    MODIFIERS.contains(word)
}

/// What a special register, a directive or a piece of syntax needs.
pub fn feature(name: &[u8]) -> Option<Need> {
    FEATURES.get(str::from_utf8(name).ok()?).copied()
}

/// The names that [`feature`] knows, sorted.
pub fn features() -> Vec<&'static str> {
    let mut names: Vec<&str> = FEATURES.keys().copied().collect();
    names.sort_unstable();
    names
}
