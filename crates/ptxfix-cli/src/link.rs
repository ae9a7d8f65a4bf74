//! What the link commands should call the files and tools, so that they work as printed.

use std::path::Path;

use ptxfix::internal::LinkPaths;

use crate::arguments::Arguments;
use crate::{files, tools};

pub fn paths(arguments: &Arguments, input: &Path) -> LinkPaths {
    let shown = |path: &Path| (!files::is_standard(path)).then(|| path.display().to_string());
    let saved = if arguments.in_place { shown(input) } else { arguments.output.as_deref().and_then(shown) };
    LinkPaths {
        unsaved_input: shown(input).filter(|_| saved.is_none()),
        file: saved,
        libdevice: tools::libdevice(None).map(|path| path.display().to_string()),
        llvm_suffix: tools::llvm_suffix(arguments.repair.llvm),
        ..LinkPaths::default()
    }
}
