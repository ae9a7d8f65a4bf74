//! The bar with the options, the rules' switches and the matching command line.

use ptxfix::RULE_TITLES;
use ptxfix::{Language, Libdevice, Options};
use ptxfix_view::{command_line, setting};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::libdevice;
use crate::text::prose;

const CUDA_RELEASES: &str = "13.5 13.4 13.3 13.2 13.1 13.0 12.9 12.8 12.6 12.5 12.4 12.3 12.2 12.1 12.0 11.8 11.7 11.4 11.2 11.0 10.2";
const LIBNVVM: &str = "libNVVM";
const GPUS: &str =
    "121a 121 120a 120 110a 110 107a 107 103a 103 100a 100 90a 90 89 88 87 86 80 75 72 70 61 60 53 52 50";

pub struct OptionsBar {
    pub options: Options,
    /// What the command line calls the input.
    pub file: String,
    pub links_libdevice: bool,
    pub on_libdevice: Callback<libdevice::Request>,
    pub on_change: Callback<Options>,
    pub on_copy: Callback<String>,
}

impl OptionsBar {
    fn setter<T: 'static>(&self, set: impl Fn(&mut Options, T) + 'static) -> Callback<T> {
        let options = self.options.clone();
        self.on_change.reform(move |value| {
            let mut options = options.clone();
            set(&mut options, value);
            options
        })
    }

    fn flag(&self, label: &str, title: &'static str, field: fn(&mut Options) -> &mut bool) -> Html {
        let checked = *field(&mut self.options.clone());
        let onchange = self.setter(move |options, _: Event| *field(options) = !checked);
        html!(<label {title}><input type="checkbox" {checked} {onchange} />{label}</label>)
    }

    fn switch(&self, (rule, title): (&'static str, &'static str)) -> Html {
        let checked = !self.options.skip.iter().any(|id| id == rule);
        let onchange = self.setter(move |options, _: Event| {
            options.skip.retain(|id| id != rule);
            options.skip.extend(checked.then(|| rule.to_owned()));
        });
        html! {
            <li><label><input type="checkbox" {checked} {onchange} /><span><b>{rule}</b>{" "}<small>{prose(title)}</small></span></label></li>
        }
    }
}

pub fn view(bar: &OptionsBar) -> Html {
    const LANGUAGES: [(&str, Option<Language>); 3] =
        [("detect", None), ("IR", Some(Language::LlvmIr)), ("PTX", Some(Language::Ptx))];
    const LIBDEVICE: [(&str, Libdevice); 3] =
        [("auto", Libdevice::Auto), ("always", Libdevice::Always), ("never", Libdevice::Never)];
    fn choose<T: Copy + PartialEq + 'static>(
        bar: &OptionsBar,
        label: &'static str,
        all: [(&'static str, T); 3],
        field: fn(&mut Options) -> &mut T,
    ) -> Html {
        let current = *field(&mut bar.options.clone());
        let chosen = all.iter().find(|(_, value)| *value == current).map_or("", |(name, _)| name);
        let on_change = bar.setter(move |options, name: String| {
            *field(options) = all.iter().find(|choice| choice.0 == name).map_or(current, |choice| choice.1);
        });
        html!(<Choice {label} choices={Vec::from(all.map(|(name, _)| name.to_owned()))} {chosen} {on_change} />)
    }
    let options = &bar.options;
    let or_any = |release: Option<String>| release.unwrap_or_else(|| "any".to_owned());
    let releases = (14..=22).rev().map(|release| release.to_string());
    let llvm = ["any".to_owned()].into_iter().chain(releases).chain([LIBNVVM.to_owned()]);
    let reader = options.nvvm.then(|| LIBNVVM.to_owned()).or(options.llvm.map(|release| release.to_string()));
    let cuda = ["any"].into_iter().chain(CUDA_RELEASES.split(' ')).map(str::to_owned);
    let gpus = ["auto".to_owned()].into_iter().chain(GPUS.split(' ').map(|name| format!("sm_{name}")));
    let allows = !options.allow.is_empty();
    let on_allow = bar
        .setter(move |options, _: Event| options.allow = Vec::from_iter((!allows).then(|| "all".to_owned())));
    let command = command_line(options, &bar.file, bar.links_libdevice);
    let off = if options.skip.is_empty() { String::new() } else { format!(" ({} off)", options.skip.len()) };
    html! {
        <section class="options full" aria-label="Options">
            {choose(bar, "Language", LANGUAGES, |options| &mut options.language)}
            <Choice label="LLVM" choices={Vec::from_iter(llvm)} chosen={or_any(reader)}
                on_change={bar.setter(|options, name: String| (options.llvm, options.nvvm) = (name.parse().ok(), name == LIBNVVM))} />
            <Choice label="CUDA" choices={Vec::from_iter(cuda)} chosen={or_any(options.cuda.map(|release| release.to_string()))}
                on_change={bar.setter(|options, release: String| options.cuda = release.parse().ok())} />
            <Choice label="GPU" choices={Vec::from_iter(gpus)} chosen={options.arch.map_or("auto".to_owned(), String::from)}
                on_change={bar.setter(|options, name: String| options.arch = name.parse().ok())} />
            <Kernels names={options.kernel.join("; ")}
                on_change={bar.setter(|options, names: String| options.kernel = setting::kernels(&names).collect())} />
            {choose(bar, "libdevice", LIBDEVICE, |options| &mut options.libdevice)}
            if bar.links_libdevice {
                {libdevice::status(&bar.on_libdevice)}
            }
            {bar.flag("Minimal", "Leave alone whatever the toolchain already accepts", |options| &mut options.minimal)}
            {bar.flag("Relocatable", "Expect unresolved externs, as ptxas -c does", |options| &mut options.relocatable)}
            {bar.flag("Retarget", "Turn a host triple into nvptx64", |options| &mut options.retarget)}
            <label title="Also make the repairs that guess or give something up">
                <input type="checkbox" checked={allows} onchange={on_allow} />{"Allow guesses"}
            </label>
            <button popovertarget="rules">{format!("Rules{off}")}</button>
            <div id="rules" popover="auto" role="dialog" aria-label="Rules">
                <h3>{"Rules"}</h3>
                <ul class="switches">{for RULE_TITLES.iter().map(|&rule| bar.switch(rule))}</ul>
            </div>
            <div class="command">
                <code tabindex="0">{&command}</code>
                <button class="link" aria-label="Copy command line" onclick={bar.on_copy.reform(move |_| command.clone())}>{"Copy"}</button>
            </div>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct ChoiceProps {
    pub label: &'static str,
    pub choices: Vec<String>,
    pub chosen: AttrValue,
    pub on_change: Callback<String>,
}

#[component]
pub fn Choice(ChoiceProps { label, choices, chosen, on_change }: &ChoiceProps) -> Html {
    let select = use_node_ref();
    // Once the user has picked an option, a `select` ignores the `selected` attribute.
    use_effect_with((select.clone(), chosen.clone()), |(select, chosen)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_value(chosen));
    });
    let from_a_link = Some(chosen.to_string()).filter(|chosen| !choices.contains(chosen));
    let onchange =
        on_change.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <label>
            {*label}
            <select ref={select} aria-label={*label} {onchange}>
                {for choices.iter().chain(&from_a_link).map(|choice| html!(<option>{choice}</option>))}
            </select>
        </label>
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
        <label title="The functions to make kernels of, with ; between them. What no kernel reaches is dropped">
            {"Kernel"}
            <input ref={field} class="kernels" aria-label="Kernel" placeholder="as marked" spellcheck="false" {onchange} />
        </label>
    }
}
