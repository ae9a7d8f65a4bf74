// How much of the text an edit takes away. That decides whether the old text keeps its entry in the history.

import type { Transaction } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";

/** `most` is more than half, and `all` leaves only white space. `Extent` in `web/src/input.rs` has the same names. */
export type Extent = "part" | "most" | "all";

export type Range = { from: number; to: number };

/** Asks the browser too, since the editor hears of a new selection only later. The longer of the two counts. */
export function selected(view: EditorView): Range {
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
  const offset = (node?: Node | null, at?: number): number =>
    node && view.contentDOM.contains(node) ? view.posAtDOM(node, at) : 0;
  const ends = [offset(anchorNode, anchorOffset), offset(focusNode, focusOffset)];
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const { main } = view.state.selection;
  return to - from > main.to - main.from ? { from, to } : main;
}

/** `typedOver` counts in place of the changes, which omit whatever the typed text has in common with the old. */
export function extentOf({ changes, startState: { doc } }: Transaction, typedOver: Range | undefined): Extent {
  const left: Range[] = [];
  if (typedOver) left.push({ from: 0, to: typedOver.from }, { from: typedOver.to, to: doc.length });
  else changes.iterGaps((from, _, length) => left.push({ from, to: from + length }));
  const length = left.reduce((sum, { from, to }) => sum + to - from, 0);
  if (length > 0 && 2 * length >= doc.length) return "part";
  return left.some(({ from, to }) => /\S/.test(doc.sliceString(from, to))) ? "most" : "all";
}
