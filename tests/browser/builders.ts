// Builds sites with the real documentation tools, from the very snippets that the docs give.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serve } from "./server.ts";

/** The first code block of a language under a heading of the docs, for this site. */
export function snippet(site, heading, language) {
  const docs = readFileSync("docs/embedding.md", "utf8").replaceAll("https://example.org/ptxfix/", site.url);
  return docs.match(new RegExp(`## ${heading}\\n[\\s\\S]*?\\n(\`{3,})${language}\\n([\\s\\S]*?\\n)\\1\\n`))[2];
}

export function build(tool, folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const modules = join(process.env.BUILDERS, "node_modules");
  symlinkSync(modules, join(folder, "node_modules"));
  const [program, ...words] = {
    docusaurus: [join(modules, ".bin/docusaurus"), "build", "--out-dir", "out", "--no-minify"],
    rustdoc: ["rustdoc", "lib.rs", "--html-in-header", "demos.html", "-o", "out"],
    vitepress: [join(modules, ".bin/vitepress"), "build", "--outDir", "out"],
    mdbook: [process.env.MDBOOK, "build", "--dest-dir", "out"],
    mkdocs: ["python3", "-m", "mkdocs", "build", "--site-dir", "out"],
    sphinx: ["python3", "-m", "sphinx", ".", "out"],
  }[tool];
  const env = { ...process.env, PYTHONPATH: join(process.env.BUILDERS, "python"), NO_UPDATE_NOTIFIER: "1" };
  execFileSync(program, words, { cwd: folder, env, stdio: "pipe" });
  return serve(join(folder, "out"), "/");
}
