// The bundle takes this for `@lezer/common`, which CodeMirror's commands import for syntax trees. The editor has none.
// The `package.json` beside this file lets esbuild leave the module out while nothing uses it; Lezer's own does not.

export * from "../../node_modules/@lezer/common/dist/index.js";
