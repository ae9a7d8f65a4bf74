// Demos in sites that Vue or React takes over in the browser: VitePress and Docusaurus.

import { build, snippet } from "./builders.ts";
import { expect, Playground, test } from "./support.ts";

const PROSE = "Some text.\n\n".repeat(40);

/** A front page that links to a heading below two demos, on a second page. */
function pages(folder: string, link: string, demo: string): Record<string, string> {
  return {
    [`${folder}index.md`]: `# Front\n\n[To the details](${link}#details)\n`,
    [`${folder}demos.md`]: `# Demos\n\n${demo}\n${PROSE}${demo}\n## Details\n\n${PROSE}`,
  };
}

const SITES = {
  vitepress: (site) => ({
    ".vitepress/config.mjs": snippet(site, "VitePress", "js").replace(
      "head:",
      "markdown: { lineNumbers: true }, head:",
    ),
    ...pages("", "demos.md", snippet(site, "VitePress", "markdown")),
  }),
  docusaurus: (site) => ({
    "package.json": "{}",
    "docusaurus.config.js": `module.exports = {
      title: "Kernels", url: "https://example.org", baseUrl: "/", trailingSlash: true,
      presets: [["classic", { docs: { routeBasePath: "/" }, blog: false }]],
      ${snippet(site, "Docusaurus", "js")} };`,
    ...pages(
      "docs/",
      "demos.md",
      snippet(site, "Docusaurus", "mdx").replace("llvm title", "llvm showLineNumbers title"),
    ),
  }),
};

for (const [tool, files] of Object.entries(SITES)) {
  test(`${tool} hydrates without errors, covers no demo, and lands a link on its heading`, async ({
    page,
    site,
  }, info) => {
    const host = await build(tool, info.outputPath(), files(site));
    const errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on(
      "console",
      (message) => message.type() === "error" && !/status of 404/.test(message.text()) && errors.push(message.text()),
    );
    const address = host.url + (tool === "vitepress" ? "demos.html" : "demos/");
    const live = async (index: number) => {
      const element = page.locator("ptxfix-demo").nth(index);
      const demo = new Playground(element.frameLocator("iframe"));
      await demo.settled();
      await expect(demo.verdict).toHaveText("Builds for sm_80 with LLVM 19");
      await expect(demo.input.locator(".cm-line").nth(1)).toHaveText("@hit.count = addrspace(1) global i32 0");
      const [frame, inside] = [element.locator("iframe"), demo.page.locator("body")];
      await expect
        .poll(async () => (await inside.boundingBox()).height - (await frame.boundingBox()).height)
        .toBeLessThan(1);
      return frame;
    };

    await page.goto(address);
    const frame = await live(0);
    await frame.hover();
    const block = page.locator(".ptxfix-demo").first();
    await expect(block.locator("pre, button, .line-numbers-wrapper").visible()).toHaveCount(0);

    const arrivals = [() => page.goto(`${address}#details`), () => page.getByText("To the details").click()];
    for (const arrive of arrivals) {
      await page.goto(host.url);
      // Before hydration, a click would load the other page anew.
      await page.waitForFunction(
        "document.querySelector('#app')?.__vue_app__ || document.documentElement.dataset.hasHydrated === 'true'",
      );
      await arrive();
      await live(1);
      const top = async () => (await page.locator("#details").boundingBox()).y;
      await expect.poll(top).toBeLessThan(150);
      expect(await top()).toBeGreaterThanOrEqual(0);
    }
    await page.goBack();
    await expect(page.getByText("To the details")).toBeVisible();
    expect(errors).toEqual([]);
    host.close();
  });
}
