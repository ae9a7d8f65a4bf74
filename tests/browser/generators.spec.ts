// Demos in sites that MkDocs and Sphinx have built.

import { build, snippet } from "./builders.ts";
import { expect, Playground, TRIPLE, test } from "./support.ts";

const CODE = `${TRIPLE}@hit.count = addrspace(1) global i32 0`;

/** Each demo of the page has exactly the code, and the options of the docs' snippet. */
async function expectDemos(page, host, count) {
  await page.goto(host.url);
  const demos = page.locator("ptxfix-demo");
  await expect(demos).toHaveCount(count);
  for (const element of await demos.all()) {
    await element.evaluate((demo) => demo.scrollIntoView());
    const demo = new Playground(element.frameLocator("iframe"));
    await demo.settled();
    expect((await demo.input.locator(".cm-line").allTextContents()).join("\n").trim()).toBe(CODE);
    await expect(demo.diff).toContainText("hit_$_count");
    await expect(demo.page.locator(".command code")).toHaveText(/--llvm 19/);
  }
  await expect(page.locator("pre", { hasText: "hit.count" }).visible()).toHaveCount(0);
  host.close();
}

const MATERIAL = `theme: { name: material, font: false, features: [content.code.copy] }
markdown_extensions: [attr_list, pymdownx.superfences, { pymdownx.highlight: { linenums: true, linenums_style: STYLE } }]`;

for (const [theme, settings] of Object.entries({
  "its own theme": "theme: { name: mkdocs, highlightjs: false }\nmarkdown_extensions: [attr_list]",
  "Material and a table of line numbers": MATERIAL.replace("STYLE", "table"),
  "Material and inline line numbers": MATERIAL.replace("STYLE", "inline"),
})) {
  test(`MkDocs with ${theme} shows each form`, async ({ page, site }, info) => {
    const forms = [
      snippet(site, "MkDocs", "markdown"),
      `<ptxfix-demo llvm="19">\n\n\`\`\`llvm\n${CODE}\n\`\`\`\n\n</ptxfix-demo>\n`,
      `<ptxfix-demo llvm="19">\n  <pre><code>${CODE}</code></pre>\n</ptxfix-demo>\n`,
    ];
    const script = snippet(site, "MkDocs", "yaml").replace(/markdown_extensions:[\s\S]*/, "");
    const host = await build("mkdocs", info.outputPath(), {
      "mkdocs.yml": `site_name: Kernels\n${script}${settings}\n`,
      "docs/index.md": `# Demos\n\n${forms.join("\nText.\n\n")}`,
    });
    await expectDemos(page, host, 3);
  });
}

for (const numbers of ["inline", "table"]) {
  test(`Sphinx shows a demo without its ${numbers} line numbers`, async ({ page, site }, info) => {
    const block = snippet(site, "Sphinx", "rst");
    const extras = ":caption: Count\n   :emphasize-lines: 2\n   :class: ptxfix-cuda-12.9 ptxfix-arch-sm_90a";
    const host = await build("sphinx", info.outputPath(), {
      "conf.py": `${snippet(site, "Sphinx", "python")}html_codeblock_linenos_style = "${numbers}"\n`,
      "index.rst": `Demos\n=====\n\n${block}\n${block.replace(":class:", extras)}`,
    });
    await expectDemos(page, host, 2);
    const command = page.locator("ptxfix-demo").last().frameLocator("iframe").locator(".command code");
    await expect(command).toHaveText(/--cuda 12.9 --arch sm_90a/);
  });
}
