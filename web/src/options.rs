//! The button for all options but the toolchain, and its dialog with the matching command line.

use ptxfix::{Language, Libdevice, Options};
use ptxfix_view::{command_line, setting};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::choice::Choice;
use crate::dialog::dialog;
use crate::{libdevice, rules};

const LANGUAGES: [(&str, Option<Language>); 3] =
    [("detect", None), ("IR", Some(Language::LlvmIr)), ("PTX", Some(Language::Ptx))];
const LIBDEVICE_MODES: [(&str, Libdevice); 3] =
    [("auto", Libdevice::Auto), ("always", Libdevice::Always), ("never", Libdevice::Never)];
/// Stands in `allow` for every rule.
const ALL: &str = "all";

/// The options, and the way to change them.
#[derive(Clone, PartialEq)]
pub struct OptionsEditor {
    pub options: Options,
    pub on_change: Callback<Options>,
}

impl OptionsEditor {
    pub fn setter<T: 'static>(&self, set: impl Fn(&mut Options, T) + 'static) -> Callback<T> {
        let options = self.options.clone();
        self.on_change.reform(move |value| {
            let mut options = options.clone();
            set(&mut options, value);
            options
        })
    }

    fn choice<T: Copy + PartialEq + 'static>(
        &self,
        label: &'static str,
        all: [(&'static str, T); 3],
        field: fn(&mut Options) -> &mut T,
    ) -> Html {
        let current = *field(&mut self.options.clone());
        let chosen = all.iter().find(|(_, value)| *value == current).map_or("", |(name, _)| name);
        let on_change = self.setter(move |options, name: String| {
            *field(options) = all.iter().find(|choice| choice.0 == name).map_or(current, |choice| choice.1);
        });
        html!(<Choice {label} choices={Vec::from(all.map(|(name, _)| name.to_owned()))} {chosen} {on_change} />)
    }

    fn flag(&self, label: &str, field: fn(&mut Options) -> &mut bool) -> Html {
        let checked = *field(&mut self.options.clone());
        checkbox(label, checked, self.setter(move |options, _| *field(options) = !checked))
    }

    /// The box stands for all rules. Those that a finding's button has allowed are listed below it, and outlast it.
    fn guesses(&self) -> Html {
        let toggle = |id: &str| {
            let id = id.to_owned();
            self.setter(move |options, ()| toggle(&mut options.allow, &id))
        };
        let allowed = |rule: &String| {
            html! {
                <span class="allowed">
                    {format!("Allowed: {rule}")}
                    <button class="quiet" aria-label={format!("Stop allowing {rule}")} onclick={toggle(rule).reform(drop)}>{"×"}</button>
                </span>
            }
        };
        let allow = &self.options.allow;
        html! {
            <>
                {checkbox("Allow guesses", allow.iter().any(|id| id == ALL), toggle(ALL).reform(drop))}
                <div>
                    <small>{"Let every rule make the repairs that guess or give something up."}</small>
                    {for allow.iter().filter(|id| *id != ALL).map(allowed)}
                </div>
            </>
        }
    }
}

/// Takes an id out of a list, or else puts it in.
pub fn toggle(ids: &mut Vec<String>, id: &str) {
    if ids.extract_if(.., |listed| listed == id).count() == 0 {
        ids.push(id.to_owned());
    }
}

fn checkbox(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html!(<label><input type="checkbox" {checked} {onchange} />{label}</label>)
}

fn count_set(options: &Options) -> usize {
    let are_set = [
        options.language.is_some(),
        !options.kernel.is_empty(),
        options.libdevice != Libdevice::Auto,
        options.minimal,
        options.relocatable,
        options.retarget,
        !options.allow.is_empty(),
        !options.skip.is_empty(),
    ];
    are_set.into_iter().filter(|&is_set| is_set).count()
}

/// Leaves only the toolchain, which has a control of its own.
fn reset(options: &mut Options) {
    let old = std::mem::take(options);
    (options.llvm, options.nvvm, options.cuda, options.arch) = (old.llvm, old.nvvm, old.cuda, old.arch);
}

pub struct OptionsDialog {
    pub editor: OptionsEditor,
    /// What the command line calls the input.
    pub file: String,
    pub links_libdevice: bool,
    pub on_libdevice: Callback<libdevice::Request>,
    pub on_copy: Callback<String>,
}

pub fn view(OptionsDialog { editor, file, links_libdevice, on_libdevice, on_copy }: &OptionsDialog) -> Html {
    let options = &editor.options;
    let (command, set) = (command_line(options, file, *links_libdevice), count_set(options));
    let row = |control: Html, meaning: &str| html!(<>{control}<small>{meaning}</small></>);
    let kernels = html! {
        <Kernels names={options.kernel.join("; ")}
            on_change={editor.setter(|options, names: String| options.kernel = setting::kernels(&names).collect())} />
    };
    let body = html! {
        <>
            <div class="options">
                {row(editor.choice("Language", LANGUAGES, |options| &mut options.language), "What the input is.")}
                {row(kernels, "The functions to make kernels of, with ; between them. What no kernel reaches is dropped.")}
                {row(editor.flag("Retarget", |options| &mut options.retarget), "Move IR that was compiled for a CPU to the GPU.")}
                {row(editor.flag("Relocatable", |options| &mut options.relocatable), "Other modules define the externs, as with ptxas -c.")}
                {row(editor.flag("Minimal", |options| &mut options.minimal), "Leave alone whatever the toolchain already accepts.")}
                {editor.guesses()}
                {row(editor.choice("libdevice", LIBDEVICE_MODES, |options| &mut options.libdevice),
                    "When math calls go to libdevice. With auto, only those that would not build.")}
                {libdevice::option(*links_libdevice, on_libdevice)}
                <rules::Rules editor={editor.clone()} />
            </div>
            <footer>
                <code class="command" tabindex="0">{&command}</code>
                <button onclick={on_copy.reform(move |_| command.clone())}>{"Copy command line"}</button>
                <button disabled={set == 0} onclick={editor.setter(|options, _| reset(options))}>{"Reset options"}</button>
            </footer>
        </>
    };
    let count = set + usize::from(*links_libdevice);
    html! {
        <>
            <button popovertarget="options">
                {"Options"}
                if count > 0 { {" "}<span class="badge set">{count}</span> }
            </button>
            {dialog("options", "Options", body)}
        </>
    }
}

#[derive(Properties, PartialEq)]
struct KernelsProps {
    names: AttrValue,
    on_change: Callback<String>,
}

/// It takes effect on Enter, since half a name would only be an error.
#[component]
fn Kernels(KernelsProps { names, on_change }: &KernelsProps) -> Html {
    let onchange = on_change.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().value());
    // With a `value` attribute, each render would overwrite what is being typed.
    let field = use_node_ref();
    use_effect_with((field.clone(), names.clone()), |(field, names)| {
        field.cast::<HtmlInputElement>().inspect(|field| field.set_value(names));
    });
    html! {
        <label class="choice">
            <span>{"Kernel"}</span>
            <input ref={field} aria-label="Kernel" placeholder="as marked" spellcheck="false" {onchange} />
        </label>
    }
}
