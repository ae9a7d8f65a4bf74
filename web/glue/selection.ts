// A selection in the diff, whose rows exist only near the view. Its ends are kept as places in the text, so that
// it survives scrolling, and a copy takes all that lies between them.

/** A row, by its `data-row`, and a column in it. */
type Place = { row: number; column: number };
type Point = [Node, number];

const [START, END] = [-1, Number.MAX_SAFE_INTEGER].map((row) => ({ row, column: 0 })) as [Place, Place];

function textOf(row: Element, upTo?: Point): string {
  const range = new Range();
  range.selectNodeContents(row);
  if (upTo) range.setEnd(...upTo);
  return range.toString();
}

/** What lies between two places, where each row is a line of the text. */
function excerpt(text: string, from: Place, to: Place): string {
  const lines = text.split(/(?<=\n)/);
  const offset = ({ row, column }: Place): number => {
    const above = lines.slice(0, Math.max(row, 0)).reduce((sum, line) => sum + line.length, 0);
    return above + Math.min(column, lines[row]?.replace(/\r?\n$/, "").length ?? 0);
  };
  return text.slice(offset(from), offset(to));
}

export class RowSelection {
  readonly #box: HTMLElement;
  /** The anchor and the focus. */
  #ends: [Place, Place] | undefined;
  /** The focus as it was last drawn. Until the user moves it, it only stands for the real one. */
  #drawn: Point | undefined;
  /** Where the pointer is, while it drags from a row. */
  #dragY: number | undefined;
  #text: string | undefined;

  /** `onTooLong` is called for a copy that would miss rows, in a view whose rows are not the lines of one text. */
  constructor(box: HTMLElement, onTooLong: () => void) {
    this.#box = box;
    document.addEventListener("selectionchange", () => this.#read());
    document.addEventListener("copy", (event) => this.#copy(event, onTooLong));
    addEventListener("mousedown", (event) => this.#press(event));
    addEventListener("mousemove", ({ clientY }) => {
      if (this.#dragY !== undefined) this.#dragY = clientY;
    });
    addEventListener("mouseup", () => this.#release());
    box.addEventListener("keydown", (event) => {
      if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#ends = [START, END];
      this.#draw();
    });
    new MutationObserver(() => this.#draw()).observe(box, {
      subtree: true,
      childList: true,
      attributeFilter: ["data-row"],
    });
  }

  /** Other rows are shown from now on. They are the lines of `text`, if there is one. */
  reset(text: Uint8Array | undefined): void {
    this.#text = text && new TextDecoder().decode(text);
    if (this.#ends) getSelection()?.removeAllRanges();
    this.#forget();
  }

  #forget(): void {
    [this.#ends, this.#drawn] = [undefined, undefined];
  }

  #press({ target, button, shiftKey, clientY }: MouseEvent): void {
    // The box itself is hit only at its scroll bars, and past its last row.
    if (button !== 0 || target === this.#box) return;
    if (!shiftKey) this.#forget();
    if (target instanceof Node && this.#box.contains(target)) this.#dragY = clientY;
  }

  #release(): void {
    if (this.#dragY === undefined) return;
    this.#read();
    if (!this.#box.contains(getSelection()?.focusNode ?? null) || this.#rowAtEdge()) this.#draw();
    this.#dragY = undefined;
  }

  /** Where a drag that is above or below the box has got to. The browser would select the next panel. */
  #rowAtEdge(): Place | undefined {
    const { top, bottom } = this.#box.getBoundingClientRect();
    if (this.#dragY === undefined || (top < this.#dragY && this.#dragY < bottom)) return undefined;
    const [isBelow, rows] = [this.#dragY >= bottom, [...this.#box.querySelectorAll<HTMLElement>("[data-row]")]];
    const row = rows.findLast((row) => row.getBoundingClientRect().top <= (isBelow ? bottom : top));
    return { row: Number(row?.dataset.row ?? 0), column: isBelow ? Number.MAX_SAFE_INTEGER : 0 };
  }

  #row({ row }: Place): Element | null {
    return this.#box.querySelector(`[data-row="${row}"]`);
  }

  #placeOf(point: Point): Place {
    const [node, offset] = point;
    const row = (node instanceof Element ? node : node.parentElement)?.closest<HTMLElement>("[data-row]");
    if (!row) {
      const caret = new Range();
      caret.setStart(node, offset);
      return caret.comparePoint(this.#box.querySelector("[data-row]") ?? this.#box, 0) < 0 ? END : START;
    }
    const [before, shown] = [textOf(row, point), textOf(row)];
    // A very long line is shown in part, and is selected whole.
    const isCut = shown.startsWith("…") || shown.endsWith("…");
    return { row: Number(row.dataset.row), column: isCut && before ? Number.MAX_SAFE_INTEGER : before.length };
  }

  #pointOf(place: Place): Point {
    const row = this.#row(place);
    if (!row) {
      const rows = this.#box.querySelector(".rows") ?? this.#box;
      const isAbove = place.row < Number(rows.querySelector<HTMLElement>("[data-row]")?.dataset.row);
      return [rows, isAbove ? 0 : rows.childNodes.length];
    }
    const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    let { column } = place;
    for (let text = texts.nextNode(); text instanceof Text; text = texts.nextNode()) {
      if (column <= text.length) return [text, column];
      column -= text.length;
    }
    return [row, row.childNodes.length];
  }

  #read(): void {
    const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0, isCollapsed } = getSelection() ?? {};
    const isDragging = this.#dragY !== undefined && this.#ends !== undefined;
    if (!anchorNode || !focusNode || !(isDragging || this.#box.parentElement?.contains(anchorNode))) {
      this.#forget();
      return;
    }
    if (this.#drawn?.[0] === focusNode && this.#drawn[1] === focusOffset) return;
    // A caret starts a selection afresh. Otherwise the browser's anchor only stands for one that has scrolled away.
    const [anchor, focus] = ((isDragging || !isCollapsed) && this.#ends) || [];
    this.#ends = [
      anchor && !(this.#row(anchor) && this.#box.contains(anchorNode))
        ? anchor
        : this.#placeOf([anchorNode, anchorOffset]),
      focus && !this.#box.contains(focusNode) ? focus : this.#placeOf([focusNode, focusOffset]),
    ];
    this.#drawn = undefined;
  }

  #draw(): void {
    if (!this.#ends) return;
    this.#ends[1] = this.#rowAtEdge() ?? this.#ends[1];
    this.#drawn = this.#pointOf(this.#ends[1]);
    getSelection()?.setBaseAndExtent(...this.#pointOf(this.#ends[0]), ...this.#drawn);
  }

  #copy(event: ClipboardEvent, onTooLong: () => void): void {
    this.#read();
    const [from, to] = this.#ends?.toSorted((one, other) => one.row - other.row || one.column - other.column) ?? [];
    if (!from || !to || (from.row === to.row && from.column === to.column)) return;
    if (this.#text !== undefined) event.clipboardData?.setData("text/plain", excerpt(this.#text, from, to));
    else if (this.#box.querySelector(".whole") || (this.#row(from) && this.#row(to))) return;
    else onTooLong();
    event.preventDefault();
  }
}
