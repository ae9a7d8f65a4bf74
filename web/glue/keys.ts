// The editor's keys for moving, selecting, deleting and searching. CodeMirror's own `standardKeymap` indents by a syntax tree,
// which this editor does not have, and would add the code for such trees to the download.

import * as commands from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { findClusterBreak } from "@codemirror/state";
import type { Command, KeyBinding } from "@codemirror/view";

type Keys = Pick<KeyBinding, "key" | "mac">;

/** Deletes the selection, or else the character or the line break beside the cursor. */
function deleteCharacter(isForward: boolean): Command {
  return (view) => {
    const { doc, selection } = view.state;
    const { from, to, empty } = selection.main;
    const line = doc.lineAt(from);
    const inLine = line.from + findClusterBreak(line.text, from - line.from, isForward);
    const beside = inLine !== from ? inLine : isForward ? Math.min(from + 1, doc.length) : Math.max(from - 1, 0);
    const changes = empty ? { from: Math.min(from, beside), to: Math.max(from, beside) } : { from, to };
    view.dispatch({ changes, scrollIntoView: true, userEvent: isForward ? "delete.forward" : "delete.backward" });
    return true;
  };
}

/** With Shift, each of these extends the selection. */
const MOVES: [Keys, Command, Command][] = [
  [{ key: "ArrowLeft" }, commands.cursorCharLeft, commands.selectCharLeft],
  [{ key: "ArrowRight" }, commands.cursorCharRight, commands.selectCharRight],
  [{ key: "ArrowUp" }, commands.cursorLineUp, commands.selectLineUp],
  [{ key: "ArrowDown" }, commands.cursorLineDown, commands.selectLineDown],
  [{ key: "Mod-ArrowLeft", mac: "Alt-ArrowLeft" }, commands.cursorGroupLeft, commands.selectGroupLeft],
  [{ key: "Mod-ArrowRight", mac: "Alt-ArrowRight" }, commands.cursorGroupRight, commands.selectGroupRight],
  [{ key: "PageUp" }, commands.cursorPageUp, commands.selectPageUp],
  [{ key: "PageDown" }, commands.cursorPageDown, commands.selectPageDown],
  [{ key: "Home" }, commands.cursorLineBoundaryBackward, commands.selectLineBoundaryBackward],
  [{ key: "End" }, commands.cursorLineBoundaryForward, commands.selectLineBoundaryForward],
  [{ key: "Mod-Home" }, commands.cursorDocStart, commands.selectDocStart],
  [{ key: "Mod-End" }, commands.cursorDocEnd, commands.selectDocEnd],
  [{ mac: "Cmd-ArrowLeft" }, commands.cursorLineBoundaryLeft, commands.selectLineBoundaryLeft],
  [{ mac: "Cmd-ArrowRight" }, commands.cursorLineBoundaryRight, commands.selectLineBoundaryRight],
  [{ mac: "Cmd-ArrowUp" }, commands.cursorDocStart, commands.selectDocStart],
  [{ mac: "Cmd-ArrowDown" }, commands.cursorDocEnd, commands.selectDocEnd],
  [{ mac: "Ctrl-a" }, commands.cursorLineStart, commands.selectLineStart],
  [{ mac: "Ctrl-e" }, commands.cursorLineEnd, commands.selectLineEnd],
];

/** These do the same with Shift. */
const EDITS: [Keys, Command][] = [
  [{ key: "Enter" }, commands.insertNewlineKeepIndent],
  [{ key: "Backspace" }, deleteCharacter(false)],
];

const OTHERS: [Keys, Command][] = [
  [{ key: "Mod-a" }, commands.selectAll],
  [{ key: "Delete" }, deleteCharacter(true)],
  [{ key: "Mod-Backspace", mac: "Alt-Backspace" }, commands.deleteGroupBackward],
  [{ key: "Mod-Delete", mac: "Alt-Delete" }, commands.deleteGroupForward],
  [{ mac: "Mod-Backspace" }, commands.deleteLineBoundaryBackward],
  [{ mac: "Mod-Delete" }, commands.deleteLineBoundaryForward],
  [{ mac: "Ctrl-k" }, commands.deleteToLineEnd],
];

export const KEYS: KeyBinding[] = [
  ...MOVES.map(([keys, run, shift]) => ({ ...keys, run, shift, preventDefault: true })),
  ...EDITS.map(([keys, run]) => ({ ...keys, run, shift: run, preventDefault: true })),
  ...OTHERS.map(([keys, run]) => ({ ...keys, run, preventDefault: true })),
  ...commands.historyKeymap,
  // The others make several selections, which this editor does not have.
  ...searchKeymap.filter(({ key = "" }) => ["Mod-f", "F3", "Mod-g", "Escape"].includes(key)),
];
