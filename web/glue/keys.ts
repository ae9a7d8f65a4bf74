// The editor's keys. CodeMirror's ready-made keymaps bring its whole language support, which is not used.

import * as commands from "@codemirror/commands";
import type { KeyBinding } from "@codemirror/view";

/** The browser itself handles the keys that move or delete within a line. */
export const KEYS: KeyBinding[] = [
  { key: "ArrowUp", run: commands.cursorLineUp, shift: commands.selectLineUp },
  { key: "ArrowDown", run: commands.cursorLineDown, shift: commands.selectLineDown },
  { key: "PageUp", run: commands.cursorPageUp, shift: commands.selectPageUp },
  { key: "PageDown", run: commands.cursorPageDown, shift: commands.selectPageDown },
  { key: "Mod-Home", mac: "Cmd-ArrowUp", run: commands.cursorDocStart, shift: commands.selectDocStart },
  { key: "Mod-End", mac: "Cmd-ArrowDown", run: commands.cursorDocEnd, shift: commands.selectDocEnd },
  { key: "Mod-a", run: commands.selectAll },
  { key: "Enter", run: commands.insertNewlineKeepIndent, shift: commands.insertNewline },
  { key: "Backspace", run: commands.deleteCharBackwardStrict, shift: commands.deleteCharBackwardStrict },
  { key: "Delete", run: commands.deleteCharForward },
  ...commands.historyKeymap,
];
