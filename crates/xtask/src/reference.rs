//! The site's rule reference, generated from the rules.

use ptxfix::{RULES, Rule};

pub fn html() -> String {
    let row = |rule: &&Rule| {
        format!(
            r##"<tr><td><a href="#{0}">{0}</a></td><td>{1}</td><td class="short">{2}</td></tr>"##,
            rule.id,
            prose(rule.title),
            action(rule)
        )
    };
    format!(
        r#"<main>
<p><a href="./">← Playground</a></p>
<h1>ptxfix rules</h1>
<p>ptxfix knows these rules and is not a full verifier: llc and ptxas have the last word. Every example can be edited.
Switch a rule off under Rules in the playground, or with <code>--skip RULE</code>.</p>
<table><thead><tr><th>Rule</th><th>Fault</th><th>ptxfix</th></tr></thead><tbody>{}</tbody></table>
{}</main>"#,
        RULES.iter().map(row).collect::<String>(),
        RULES.iter().map(|rule| entry(rule)).collect::<String>()
    )
}

fn action(rule: &Rule) -> &'static str {
    if rule.repairs {
        r#"<span class="badge fixed">repairs</span>"#
    } else {
        r#"<span class="badge">explains</span>"#
    }
}

fn entry(rule: &Rule) -> String {
    let rejection = match rule.rejection {
        "" => "<p>The toolchain prints no error for this.</p>".to_owned(),
        printed => format!("<p>The toolchain prints:</p><pre><samp>{}</samp></pre>", escape(printed)),
    };
    let paragraphs: String =
        rule.explanation.split("\n\n").map(|text| format!("<p>{}</p>", prose(text))).collect();
    let attribute = |flag: &str| {
        let (name, value) = flag.trim().split_once(' ').unwrap_or((flag.trim(), ""));
        format!(r#" {name}="{value}""#)
    };
    let attributes: String = rule.options.split("--").skip(1).map(attribute).collect();
    let options = if rule.options.is_empty() {
        String::new()
    } else {
        format!("<p>With <code>{}</code>:</p>", rule.options)
    };
    format!(
        "<section id=\"{0}\">\n<h2>{0} {1}</h2>\n<p><b>{2}</b></p>\n{rejection}\n{paragraphs}{options}\n<ptxfix-demo{attributes}><pre><code>{3}</code></pre></ptxfix-demo>\n</section>\n",
        rule.id,
        action(rule),
        prose(rule.title),
        escape(rule.example).replace('\0', "␀")
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn prose(text: &str) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() }
    };
    escape(text).split('`').enumerate().map(part).collect()
}
