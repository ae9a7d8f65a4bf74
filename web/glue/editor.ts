// The input: CodeMirror, with the core's colours and findings.

import { history, isolateHistory } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { openSearchPanel, search } from "@codemirror/search";
import {
  Compartment,
  EditorState,
  type Extension,
  RangeSetBuilder,
  type Text,
  type Transaction,
} from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Extent, extentOf, type Range, selected } from "./extent.ts";
import { type Describer, descriptions, prose } from "./hover.ts";
import { KEYS } from "./keys.ts";
import { ask } from "./site.ts";
import { decode, encode, respell, verbatim } from "./verbatim.ts";

/** Gives the start, the end and the CSS class of each coloured stretch of a line. */
type Highlighter = (line: string) => [number, number, string][];

type Finding = { level: string; line: number; column: number; endLine: number; endColumn: number; message: string };

const LONGEST_COLOURED_LINE = 4000;
const REPLACE_UNSAVED = "The text in the editor is not saved, and History does not have it. Replace it anyway?";

function utf16(bytes: Uint8Array): string | undefined {
  return { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
}

/** Whether to ask the core about a file before it goes into the editor. */
export function mayBeBinary(bytes: Uint8Array): boolean {
  return !utf16(bytes) && bytes.subarray(0, 1024).some((byte) => byte < 9);
}

export function editorBox(): Element {
  return Object.assign(document.createElement("div"), { className: "editor" });
}

function colours(highlight: Highlighter): Extension {
  return EditorView.decorations.of((view) => {
    const marks = new RangeSetBuilder<Decoration>();
    const { doc } = view.state;
    for (let number = doc.lineAt(view.viewport.from).number; number <= doc.lineAt(view.viewport.to).number; number++) {
      const line = doc.line(number);
      for (const [start, end, name] of highlight(line.text.slice(0, LONGEST_COLOURED_LINE))) {
        marks.add(line.from + start, line.from + end, Decoration.mark({ class: name }));
      }
    }
    return marks.finish();
  });
}

export class Editor {
  readonly #view: EditorView;
  readonly #onEdit: (extent: Extent) => void;
  readonly #looks = new Compartment();
  #colours: Extension = [];
  #wrapping: Extension = [];
  /** The bytes of a document, as it was loaded or last asked for. */
  #known: { doc: Text; bytes: Uint8Array } | undefined;
  /** The document that was loaded, if it is one of ours. While it is unchanged, a paste takes its place. */
  #example: Text | undefined;
  /** The selection that the browser is putting typed text over. */
  #typedOver: Range | undefined;
  #isUnsaved = false;
  /** What the last edit started from. */
  #before: EditorState | undefined;
  /** It answers for the text of the last run, so an edit ends it. */
  #describer: Describer | undefined;

  constructor(parent: Element, onEdit: (extent: Extent) => void) {
    this.#onEdit = onEdit;
    this.#view = new EditorView({
      parent,
      state: this.#stateOf(new Uint8Array()),
      dispatchTransactions: (transactions) => transactions.every((transaction) => this.#apply(transaction)),
    });
  }

  #stateOf(bytes: Uint8Array): EditorState {
    const { doc, spelling } = decode(bytes);
    return EditorState.create({
      doc,
      extensions: [
        verbatim(spelling),
        lineNumbers(),
        lintGutter(),
        descriptions(() => this.#describer),
        search({ top: true }),
        history(),
        highlightActiveLine(),
        keymap.of(KEYS),
        placeholder("Paste LLVM IR, PTX or an error, or drop a file"),
        this.#looks.of([this.#colours, this.#wrapping]),
        EditorView.contentAttributes.of({ "aria-label": "Input", tabindex: "0" }),
        EditorView.domEventHandlers({
          // The page opens a dropped file, wherever it lands.
          drop: (event) => Boolean(event.dataTransfer?.files.length),
          // Where the old text and the new are alike, the editor would take this for a small edit.
          beforeinput: ({ inputType }, view) => {
            const range = selected(view);
            this.#typedOver = inputType === "insertText" && range.from < range.to ? range : undefined;
          },
          paste: (event) => this.#pasteAsWhole(event.clipboardData?.getData("text/plain") ?? ""),
        }),
      ],
    });
  }

  #pasteAsWhole(text: string): boolean {
    const [{ doc }, { from, to }] = [this.#view.state, selected(this.#view)];
    const isWhole = text !== "" && (this.#example?.eq(doc) || to - from === doc.length);
    if (isWhole) this.#replace(text);
    return isWhole;
  }

  /** Every change of the editor's state comes through here. Tells whether it was made. */
  #apply(transaction: Transaction): boolean {
    if (!transaction.docChanged) {
      this.#view.update([transaction]);
      return true;
    }
    const extent = extentOf(transaction, transaction.isUserEvent("input.type") ? this.#typedOver : undefined);
    this.#typedOver = undefined;
    if (extent !== "part" && !this.mayReplace()) return false;
    this.#view.update([transaction]);
    [this.#describer, this.#before] = [undefined, transaction.startState];
    this.#onEdit(extent);
    return true;
  }

  askBeforeReplacing(isOn: boolean): void {
    this.#isUnsaved = isOn;
  }

  /** Asks the user, if the text would be lost. */
  mayReplace(): boolean {
    return !this.#isUnsaved || this.size() === 0 || ask(REPLACE_UNSAVED);
  }

  /** Puts in another text, as an edit that can be undone. */
  #replace(text: string): void {
    const { doc, spelling } = decode(new TextEncoder().encode(text));
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert: doc },
      selection: { anchor: doc.length },
      effects: [respell.of(spelling), EditorView.scrollIntoView(0)],
      annotations: isolateHistory.of("full"),
    });
  }

  /** Tells whether the editor is empty now, since the user may have declined. */
  clear(): boolean {
    this.#replace("");
    this.#view.focus();
    return this.size() === 0;
  }

  /** Starts afresh, so that Undo never leads to another text. */
  load(bytes: Uint8Array, isExample: boolean): void {
    const encoding = utf16(bytes);
    const utf8 = encoding ? new TextEncoder().encode(new TextDecoder(encoding).decode(bytes)) : bytes;
    this.#view.setState(this.#stateOf(utf8));
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#known = { doc: this.#view.state.doc, bytes };
    [this.#describer, this.#before] = [undefined, undefined];
    this.#example = isExample ? this.#view.state.doc : undefined;
  }

  bytes(): Uint8Array {
    const { state } = this.#view;
    if (this.#known?.doc !== state.doc) this.#known = { doc: state.doc, bytes: encode(state) };
    return this.#known.bytes;
  }

  bytesBeforeEdit(): Uint8Array {
    return encode(this.#before ?? this.#view.state);
  }

  size(): number {
    return this.#view.state.doc.length;
  }

  find(): void {
    openSearchPanel(this.#view);
  }

  colour(highlight: Highlighter): void {
    this.#colours = colours(highlight);
    this.#restyle();
  }

  wrap(isOn: boolean): void {
    this.#wrapping = isOn ? EditorView.lineWrapping : [];
    this.#restyle();
  }

  #restyle(): void {
    this.#view.dispatch({ effects: this.#looks.reconfigure([this.#colours, this.#wrapping]) });
  }

  describeWith(describer: Describer): void {
    this.#describer = describer;
  }

  #offset(line: number, column: number): number {
    const { doc } = this.#view.state;
    const { from, to } = doc.line(Math.min(line, doc.lines));
    return Math.min(from + column - 1, to);
  }

  mark(findings: Finding[]): void {
    const diagnostics = findings.map(
      ({ level, line, column, endLine, endColumn, message }): Diagnostic => ({
        from: this.#offset(line, column),
        to: this.#offset(endLine, endColumn),
        severity: level === "error" || level === "warning" ? level : level === "fixed" ? "hint" : "info",
        message,
        renderMessage: () => prose(level === "fixed" ? `Fixed: ${message}` : message),
      }),
    );
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  goTo(line: number, column: number, takesFocus: boolean): void {
    const anchor = this.#offset(line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    if (takesFocus) this.#view.focus();
  }
}
