//! The draft in the browser's storage. A demo in someone's documentation never touches it.

use ptxfix_view::stored::Work;

use crate::glue;

const DRAFT: &str = "ptxfix.draft";
/// Set while the page starts. If it is still there on the next visit, the tab died.
const STARTING: &str = "ptxfix.starting";
/// Browsers give a site about 5 MB, so a larger draft is not worth the try.
pub const LARGEST_DRAFT: usize = 4 << 20;

fn recall(key: &str) -> Option<String> {
    if glue::is_embedded() { None } else { glue::recall(key) }
}

fn keep(key: &str, value: Option<&str>) {
    if !glue::is_embedded() {
        glue::keep(key, value);
    }
}

pub fn draft() -> Option<Result<Work, &'static str>> {
    recall(DRAFT).map(|draft| Work::from_draft(&draft))
}

pub fn save(work: &Work) {
    keep(DRAFT, Some(&work.to_draft()));
}

/// Tells whether the last start got as far as a result.
pub fn begin_start() -> bool {
    let was_clean = recall(STARTING).is_none();
    keep(STARTING, Some("1"));
    was_clean
}

pub fn end_start() {
    keep(STARTING, None);
}
