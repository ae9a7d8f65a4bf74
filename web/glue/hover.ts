// The tooltips for the word under the pointer.

import { type Extension, Prec } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";

/** A word, by its columns, and lines of code with a remark each. */
type Hover = { column: number; endColumn: number; rows: [string, string][] };

/** Gives nothing where there is nothing to say, or the last run is not of this text. */
export type Describer = (line: number, column: number) => Promise<Hover | null | undefined>;

/** A message from the core, with what stands between backticks as code. */
export function prose(text: string): HTMLElement {
  const part = (textContent: string, index: number): HTMLElement =>
    Object.assign(document.createElement(index % 2 ? "code" : "span"), { textContent });
  const box = document.createElement("span");
  box.append(...text.split("`").map(part));
  return box;
}

function table(rows: Hover["rows"]): HTMLElement {
  const box = Object.assign(document.createElement("div"), { className: "description", role: "tooltip" });
  for (const [code, remark] of rows) {
    box.append(
      Object.assign(document.createElement("code"), { textContent: code }),
      Object.assign(document.createElement("small"), { textContent: remark }),
    );
  }
  return box;
}

/** A description stands below any finding at the same place. */
export function descriptions(describer: () => Describer | undefined): Extension {
  const tooltip = hoverTooltip(
    async ({ state }, position, side) => {
      const line = state.doc.lineAt(position);
      const hover = await describer()?.(line.number, Math.max(1, position - line.from + (side < 0 ? 0 : 1)));
      if (!hover) return null;
      const [pos, end] = [line.from + hover.column - 1, Math.min(line.to, line.from + hover.endColumn - 1)];
      return { pos, end, create: () => ({ dom: table(hover.rows) }) };
    },
    { hideOnChange: true },
  );
  return Prec.lowest(tooltip);
}
