// Demos in sites that MkDocs, Sphinx and rustdoc have built.

import { build, snippet } from "./builders.ts";
import { expect, Playground, TRIPLE, test } from "./support.ts";

const CODE = `${TRIPLE}@hit.count = addrspace(1) global i32 0`;

const demoAt = (page, index) => new Playground(page.locator("ptxfix-demo").nth(index).frameLocator("iframe"));

/** Each demo of the page has exactly the code, and the options of the docs' snippet. */
async function expectDemos(page, host, count, path = "") {
  await page.goto(host.url + path);
  const demos = page.locator("ptxfix-demo");
  await expect(demos).toHaveCount(count);
  for (const element of await demos.all()) {
    await element.evaluate((demo) => demo.scrollIntoView());
    const demo = new Playground(element.frameLocator("iframe"));
    await demo.settled();
    expect((await demo.input.locator(".cm-line").allTextContents()).join("\n").trim()).toBe(CODE);
    await expect(demo.diff).toContainText("hit_$_count");
    await expect(demo.verdict).toContainText("with LLVM 19");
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
    await expect(demoAt(page, 1).verdict).toHaveText("Builds for sm_90a with LLVM 19 and CUDA 12.9");
  });
}

test("Sphinx's spelling of a kernel's name leads to the function", async ({ page, site }, info) => {
  const symbols = { vec_add: "vec_add", vecAdd: "vecAdd", "demo::vec_add": "_ZN4demo7vec_addEv" };
  const block = ([name, symbol]) =>
    `.. code-block:: llvm\n   :class: ptxfix-demo ptxfix-kernel-${name}\n\n   ${TRIPLE}   define void @${symbol}() { ret void }\n`;
  const host = await build("sphinx", info.outputPath(), {
    "conf.py": snippet(site, "Sphinx", "python"),
    "index.rst": `Demos\n=====\n\n${Object.entries(symbols).map(block).join("\n")}`,
  });
  await page.goto(host.url);
  for (const [index, name] of Object.keys(symbols).entries()) {
    await page.locator("ptxfix-demo").nth(index).scrollIntoViewIfNeeded();
    await expect(demoAt(page, index).diff).toContainText("ptx_kernel");
    await expect(demoAt(page, index).result.getByRole("combobox")).toHaveValue(name);
  }
  host.close();
});

for (const numbers of ["", ' linenums="1"']) {
  test(`MkDocs Material keeps a block's title and annotations${numbers}`, async ({ page, site }, info) => {
    const block = `\`\`\`{.llvm .ptxfix-demo .annotate title="count.ll"${numbers}}\n${CODE} ; (1)!\n\`\`\``;
    const host = await build("mkdocs", info.outputPath(), {
      "mkdocs.yml": `site_name: Kernels\ntheme: { name: material, font: false }\n${snippet(site, "MkDocs", "yaml")}  - pymdownx.superfences\n`,
      "docs/index.md": `# Demos\n\n${block}\n\n1. The dot is the fault.\n`,
    });
    await page.goto(host.url);
    const demo = demoAt(page, 0);
    await expect(demo.diff).toContainText("hit_$_count");
    await expect(demo.verdict).toContainText("Builds");
    await expect(page.locator("ptxfix-demo iframe")).not.toHaveClass("loading");
    for (const text of ["count.ll", "The dot is the fault."])
      await expect(page.getByText(text).visible()).toHaveCount(1);
    await expect(demo.input).not.toContainText("The dot");
    host.close();
  });
}

test("in rustdoc a demo is as wide as the text", async ({ page, site }, info) => {
  const host = await build("rustdoc", info.outputPath(), {
    "demos.html": snippet(site, "rustdoc", "html"),
    "lib.rs": `//! Kernels.\n//!\n${snippet(site, "rustdoc", "rust")}`,
  });
  await expectDemos(page, host, 1, "lib/");
  const width = async (selector) => (await page.locator(selector).first().boundingBox()).width;
  expect(await width("ptxfix-demo iframe")).toBe(await width(".docblock > p"));
});
