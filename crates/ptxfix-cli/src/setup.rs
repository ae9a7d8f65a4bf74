//! What the printed commands should call the files and tools, so that they work as printed.

use std::path::Path;
use std::sync::Arc;

use ptxfix::{Library, Setup};

use crate::arguments::Arguments;
use crate::{OWN_COMMAND, files, libraries, tools};

pub fn setup(arguments: &Arguments, input: &Path, linked: &[Arc<Library>]) -> Setup {
    let shown = |path: &Path| (!files::is_standard(path)).then(|| path.display().to_string());
    let saved = if arguments.in_place { shown(input) } else { arguments.output.as_deref().and_then(shown) };
    let mut setup = Setup::default();
    setup.unsaved_input = shown(input).filter(|_| saved.is_none());
    setup.file = saved;
    setup.libdevice =
        libraries::libdevice(linked).and_then(shown).or_else(|| shown(&tools::libdevice(None)?));
    if let Some([executable]) =
        OWN_COMMAND.get().map(Vec::as_slice).filter(|_| which::which("ptxfix").is_err())
    {
        setup.ptxfix = shown(Path::new(executable));
    }
    setup
}
