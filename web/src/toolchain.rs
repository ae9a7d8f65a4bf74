//! The control that chooses LLVM, CUDA and the GPU.

use yew::prelude::*;

use crate::choice::Choice;
use crate::options::OptionsEditor;

const CUDA_RELEASES: &str = "13.5 13.4 13.3 13.2 13.1 13.0 12.9 12.8 12.6 12.5 12.4 12.3 12.2 12.1 12.0 11.8 11.7 11.4 11.2 11.0 10.2";
const LIBNVVM: &str = "libNVVM";
const GPUS: &str =
    "121a 121 120a 120 110a 110 107a 107 103a 103 100a 100 90a 90 89 88 87 86 80 75 72 70 61 60 53 52 50";

pub fn view(editor: &OptionsEditor) -> Html {
    let options = &editor.options;
    let or_any = |release: Option<String>| release.unwrap_or_else(|| "any".to_owned());
    let releases = (14..=22).rev().map(|release| release.to_string());
    let llvm = ["any".to_owned()].into_iter().chain(releases).chain([LIBNVVM.to_owned()]);
    let reader = options.nvvm.then(|| LIBNVVM.to_owned()).or(options.llvm.map(|release| release.to_string()));
    let cuda = ["any"].into_iter().chain(CUDA_RELEASES.split(' ')).map(str::to_owned);
    let gpus = ["auto".to_owned()].into_iter().chain(GPUS.split(' ').map(|name| format!("sm_{name}")));
    html! {
        <div class="toolchain" role="group" aria-label="Toolchain">
            <Choice label="LLVM" choices={Vec::from_iter(llvm)} chosen={or_any(reader)}
                on_change={editor.setter(|options, name: String| (options.llvm, options.nvvm) = (name.parse().ok(), name == LIBNVVM))} />
            <Choice label="CUDA" choices={Vec::from_iter(cuda)} chosen={or_any(options.cuda.map(|release| release.to_string()))}
                on_change={editor.setter(|options, release: String| options.cuda = release.parse().ok())} />
            <Choice label="GPU" choices={Vec::from_iter(gpus)} chosen={options.arch.map_or("auto".to_owned(), String::from)}
                on_change={editor.setter(|options, name: String| options.arch = name.parse().ok())} />
        </div>
    }
}
