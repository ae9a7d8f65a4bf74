// A `.splitter` resizes the pane after it, by the pointer or the arrow keys. A double click gives the size back.

/** In percent of the room that the panes share. */
const [SMALLEST, LARGEST, STEP] = [8, 80, 4];

type Split = { bar: HTMLElement; pane: HTMLElement; room: number; size: number; isAcross: boolean };

function splitAt({ target: bar }: Event): Split | undefined {
  if (!(bar instanceof HTMLElement && bar.matches(".splitter"))) return undefined;
  const [pane, parent] = [bar.nextElementSibling as HTMLElement, bar.parentElement as HTMLElement];
  const isAcross = bar.ariaOrientation === "vertical";
  const [size, room] = isAcross ? [pane.offsetWidth, parent.offsetWidth] : [pane.offsetHeight, parent.offsetHeight];
  return { bar, pane, room, size: (100 * size) / room, isAcross };
}

function resize({ bar, pane }: Split, size: number): void {
  const percent = Math.min(Math.max(size, SMALLEST), LARGEST);
  pane.dataset.sized = "";
  pane.style.setProperty("--size", `${percent}%`);
  bar.ariaValueNow = String(Math.round(100 - percent));
}

function drag(start: PointerEvent): void {
  const split = splitAt(start);
  if (!split) return;
  start.preventDefault();
  split.bar.setPointerCapture(start.pointerId);
  split.bar.onpointermove = ({ clientX, clientY }) => {
    const moved = split.isAcross ? clientX - start.clientX : clientY - start.clientY;
    resize(split, split.size - (100 * moved) / split.room);
  };
  split.bar.onlostpointercapture = () => {
    split.bar.onpointermove = null;
  };
}

function step(event: KeyboardEvent): void {
  const [split, change] = [splitAt(event), { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key]];
  if (!split || !change) return;
  event.preventDefault();
  resize(split, split.size + change * STEP);
}

export function runSplitters(): void {
  addEventListener("pointerdown", drag);
  addEventListener("keydown", step);
  addEventListener("dblclick", (event) => splitAt(event)?.pane.removeAttribute("data-sized"));
}
