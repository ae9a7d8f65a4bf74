//! The site's HTML files. Their sources link to other sources, and their built copies to what those become.

use std::fs;

use anyhow::Result;

use crate::reference;

#[derive(Hash)]
pub struct Page {
    /// Its file name, in the repository and in the site.
    pub name: &'static str,
    /// The way from its source to the folder `web`.
    to_web: &'static str,
    html: String,
}

pub fn read() -> Result<[Page; 3]> {
    let rules = fs::read_to_string("web/rules.html")?.replace("<!-- the rules -->", &reference::html());
    Ok([
        Page { name: "index.html", to_web: "web/", html: fs::read_to_string("index.html")? },
        Page { name: "embed.html", to_web: "", html: fs::read_to_string("web/embed.html")? },
        Page { name: "rules.html", to_web: "", html: rules },
    ])
}

impl Page {
    /// The page as it is published, given the folder that holds the release's assets.
    pub fn linked_to(&self, assets: &str) -> String {
        let links = [
            ("icon.svg", "icon.svg".to_owned()),
            ("glue/embed.ts", "embed.js".to_owned()),
            ("glue/main.ts", format!("{assets}/main.js")),
            ("glue/search.ts", format!("{assets}/search.js")),
            ("glue/theme.ts", format!("{assets}/theme.js")),
            ("style/style.css", format!("{assets}/style.css")),
        ];
        let by_scripts =
            ["app.wasm.xz", "engine.wasm.xz", "worker.js"].map(|name| format!("{assets}/{name}"));
        let html = self.html.replace("the build lists them here", &by_scripts.join(" "));
        links.iter().fold(html, |html, (source, built)| {
            html.replace(&format!(r#"="{}{source}""#, self.to_web), &format!(r#"="{built}""#))
        })
    }
}
