// What the Yew app imports. `web/src/glue.rs` declares the same names.

export { showAnswer, showAnswerIfLog } from "./answer.ts";
export { bitcodeToText, isBitcode } from "./bitcode.ts";
export { Editor, editorBox, mayBeBinary } from "./editor.ts";
export { Engine } from "./engine.ts";
export { History } from "./history.ts";
export { adoptLibdevice, chooseFile, removeLibdevice, restoreLibdevice } from "./libdevice.ts";
export { RowSelection } from "./selection.ts";
export * from "./site.ts";
