// What an editor's document cannot hold: the line ends, and bytes that are not UTF-8. They are kept beside it,
// so that an edit changes no other byte.

import { invertedEffects } from "@codemirror/commands";
import { type EditorState, type Extension, MapMode, StateEffect, StateField, Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

/** The bytes that one character of the document stands for. It is a line break or a U+FFFD. */
type Odd = { at: number; bytes: Uint8Array };

/** `lineEnd` is that of the first line, and of each new one. */
export type Spelling = { lineEnd: string; odd: Odd[] };

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const respell = StateEffect.define<Spelling>();

const spelling = StateField.define<Spelling>({
  create: () => ({ lineEnd: "\n", odd: [] }),
  update(old, { changes, effects }) {
    const given = effects.findLast((effect) => effect.is(respell));
    if (given || changes.empty) return given?.value ?? old;
    const odd = old.odd.flatMap(({ at, bytes }) => {
      const moved = changes.mapPos(at, 1, MapMode.TrackAfter);
      return moved === null ? [] : [{ at: moved, bytes }];
    });
    return { ...old, odd };
  },
});

export function decode(bytes: Uint8Array): { doc: Text; spelling: Spelling } {
  const text = decoder.decode(bytes);
  // As in the core, a carriage return alone ends a line only where no line feed does.
  const lineEnd = /\r?\n/.exec(text)?.[0] ?? (text.includes("\r") ? "\r" : "\n");
  const doc = Text.of(text.split(lineEnd === "\r" ? "\r" : /\r?\n/));
  const odd: Odd[] = [];
  let [returns, read, offset] = [0, 0, 0];
  for (const { 0: found, index } of text.matchAll(lineEnd === "\n" ? /\r\n|\uFFFD/g : /\r?\n|\uFFFD/g)) {
    if (found === "\uFFFD") {
      offset += encoder.encode(text.slice(read, index)).length;
      const lengths = [3, 2, 1].map((length) => bytes.slice(offset, offset + length));
      const replaced = lengths.find((some) => decoder.decode(some) === found) ?? new Uint8Array();
      odd.push({ at: index - returns, bytes: replaced });
      [read, offset] = [index + 1, offset + replaced.length];
    } else if (found !== lineEnd) {
      odd.push({ at: index - returns, bytes: encoder.encode(found) });
    }
    if (found === "\r\n") returns++;
  }
  return { doc, spelling: { lineEnd, odd } };
}

export function encode(state: EditorState): Uint8Array {
  const { lineEnd, odd } = state.field(spelling);
  const between = (from: number, to: number): Uint8Array => encoder.encode(state.doc.sliceString(from, to, lineEnd));
  const after = (index: number): number => (odd[index]?.at ?? -1) + 1;
  const parts = odd.flatMap(({ at, bytes }, index) => [between(after(index - 1), at), bytes]);
  parts.push(between(after(odd.length - 1), state.doc.length));
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** A clipboard holds only Unicode. Any other byte is spelled `\E9`, which means the same in a string of IR. */
function forClipboard(text: string, state: EditorState): string {
  const { from, empty } = state.selection.main;
  const start = empty ? state.doc.lineAt(from).from : from;
  const bytesAt = new Map(state.field(spelling).odd.map(({ at, bytes }) => [at, bytes]));
  const escaped = (byte: number): string => `\\${byte.toString(16).toUpperCase()}`;
  return text.replaceAll("\uFFFD", (found, index: number) => {
    const bytes = bytesAt.get(start + index);
    return bytes ? Array.from(bytes, escaped).join("") : found;
  });
}

export function verbatim(first: Spelling): Extension {
  return [
    spelling.init(() => first),
    invertedEffects.of(({ docChanged, startState }) => (docChanged ? [respell.of(startState.field(spelling))] : [])),
    EditorView.clipboardOutputFilter.of(forClipboard),
  ];
}
