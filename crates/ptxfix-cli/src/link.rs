//! What the link commands should call the files and tools, so that they work as printed.

use std::path::Path;

use ptxfix::Setup;

use crate::arguments::Arguments;
use crate::{files, tools};

pub fn setup(arguments: &Arguments, input: &Path) -> Setup {
    let shown = |path: &Path| (!files::is_standard(path)).then(|| path.display().to_string());
    let saved = if arguments.in_place { shown(input) } else { arguments.output.as_deref().and_then(shown) };
    let mut setup = Setup::default();
    setup.unsaved_input = shown(input).filter(|_| saved.is_none());
    setup.file = saved;
    setup.libdevice = tools::libdevice(None).map(|path| path.display().to_string());
    setup
}
