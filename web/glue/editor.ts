// The input: CodeMirror, with the core's colours and findings.

import { history, historyKeymap, isolateHistory, standardKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Extension, RangeSetBuilder, type Text } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Describer, descriptions } from "./hover.ts";

/** Gives the start, the end and the CSS class of each coloured stretch of a line. */
type Highlighter = (line: string) => [number, number, string][];

type Finding = { level: string; line: number; column: number; endLine: number; endColumn: number; message: string };

/** What was loaded, byte for byte. It is the input for as long as the document equals it. */
type Loaded = { doc: Text; source: Blob | string };

type Snapshot = { doc: Text; loaded: Loaded | undefined; lineEnd: string };

const LONGEST_COLOURED_LINE = 4000;

function utf16(bytes: Uint8Array): string | undefined {
  return { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
}

/** Whether to ask the core about a file before it goes into the editor. */
export async function mayBeBinary(file: Blob): Promise<boolean> {
  const head = new Uint8Array(await file.slice(0, 1024).arrayBuffer());
  return !utf16(head) && head.some((byte) => byte < 9);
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
  readonly #colours = new Compartment();
  #loaded: Loaded | undefined;
  #isLoading = false;
  /** It answers for the text of the last run, so an edit ends it. */
  #describer: Describer | undefined;
  /** CodeMirror holds lines, so their ends are put back on the way out. */
  #lineEnd = "\n";

  /** `onEdit` is told whether the edit replaced everything. */
  constructor(parent: Element, onEdit: (isNewText: boolean) => void) {
    this.#view = new EditorView({
      parent,
      extensions: [
        lineNumbers(),
        lintGutter(),
        descriptions(() => this.#describer),
        history(),
        highlightActiveLine(),
        keymap.of([...standardKeymap, ...historyKeymap]),
        placeholder("Paste LLVM IR or PTX, or drop a file"),
        this.#colours.of([]),
        EditorView.contentAttributes.of({ "aria-label": "Input", tabindex: "0" }),
        // The page opens a dropped file, wherever it lands.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
        EditorView.clipboardInputFilter.of((text, { selection, doc }) => {
          if (selection.main.to - selection.main.from === doc.length) this.#adoptLineEnds(text);
          return text;
        }),
        EditorView.updateListener.of(({ docChanged, changes, startState }) => {
          if (docChanged) this.#describer = undefined;
          if (!docChanged || this.#isLoading) return;
          let replaced = 0;
          changes.iterChangedRanges((from, to) => {
            replaced += to - from;
          });
          onEdit(replaced === startState.doc.length);
        }),
      ],
    });
  }

  #adoptLineEnds(text: string): void {
    this.#lineEnd = text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  }

  load(text: string, source: Blob | string = text): void {
    this.#adoptLineEnds(text);
    this.#replace(text);
    this.#loaded = { doc: this.#view.state.doc, source };
  }

  async open(file: Blob): Promise<void> {
    const bytes = await file.arrayBuffer();
    const encoding = utf16(new Uint8Array(bytes));
    // A copy, since the file may change on disk while the page still needs it.
    this.load(new TextDecoder(encoding, { ignoreBOM: !encoding }).decode(bytes), new Blob([bytes]));
  }

  snapshot(): Snapshot {
    return { doc: this.#view.state.doc, loaded: this.#loaded, lineEnd: this.#lineEnd };
  }

  restore({ doc, loaded, lineEnd }: Snapshot): void {
    this.#replace(doc);
    this.#loaded = loaded;
    this.#lineEnd = lineEnd;
  }

  #replace(insert: string | Text): void {
    this.#isLoading = true;
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert },
      selection: { anchor: 0 },
      annotations: isolateHistory.of("full"),
    });
    this.#isLoading = false;
    this.#view.scrollDOM.scrollTo(0, 0);
    this.mark([]);
  }

  get #unedited(): Blob | string | undefined {
    return this.#loaded?.doc.eq(this.#view.state.doc) ? this.#loaded.source : undefined;
  }

  text(): string {
    const { doc } = this.#view.state;
    const unedited = this.#unedited;
    return typeof unedited === "string" ? unedited : doc.sliceString(0, doc.length, this.#lineEnd);
  }

  source(): Blob | string {
    return this.#unedited ?? this.text();
  }

  size(): number {
    return this.#view.state.doc.length;
  }

  colour(highlight: Highlighter): void {
    this.#view.dispatch({ effects: this.#colours.reconfigure(colours(highlight)) });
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
        message: level === "fixed" ? `Fixed: ${message}` : message,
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
