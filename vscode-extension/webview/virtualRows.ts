import { element } from "./dom";

const rowHeight = 20;
const spareRows = 20;

/** A table body that has elements only for the rows in view, so its length costs nothing. */
export class VirtualRows {
  readonly body = element("tbody");
  private count = 0;
  private makeRow: (index: number) => HTMLTableRowElement = () => element("tr");
  /** Rows stay while they are in view, which keeps selected text and the hover. */
  private drawn = new Map<number, HTMLTableRowElement>();
  private readonly above = element("tr", { ariaHidden: "true" });
  private readonly below = element("tr", { ariaHidden: "true" });

  /** `head` sticks to the top of `scroller`. */
  constructor(
    private readonly scroller: HTMLElement,
    private readonly head: HTMLElement,
  ) {
    this.body.style.setProperty("--row-height", `${rowHeight}px`);
    this.body.append(this.above, this.below);
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  set(count: number, makeRow: (index: number) => HTMLTableRowElement): void {
    const { scrollTop } = this.scroller;
    this.count = count;
    this.makeRow = makeRow;
    for (const row of this.drawn.values()) row.remove();
    this.drawn.clear();
    this.above.style.height = `${count * rowHeight}px`;
    this.below.style.height = "0";
    this.scroller.scrollTop = scrollTop;
    this.draw();
  }

  forEachDrawn(visit: (row: HTMLTableRowElement, index: number) => void): void {
    this.drawn.forEach(visit);
  }

  isInView(index: number): boolean {
    const top = index * rowHeight - this.scroller.scrollTop;
    return top >= 0 && top + rowHeight <= this.scroller.clientHeight - this.head.offsetHeight;
  }

  /** How many rows are in view. */
  get pageSize(): number {
    return Math.max(
      Math.floor((this.scroller.clientHeight - this.head.offsetHeight) / rowHeight),
      1,
    );
  }

  get firstInView(): number {
    return Math.ceil(this.scroller.scrollTop / rowHeight);
  }

  /** Scrolls as little as it takes. */
  reveal(index: number): void {
    if (this.isInView(index)) return;
    this.scrollTo(index < this.firstInView ? index : index - this.pageSize + 1);
  }

  scrollTo(index: number): void {
    this.scroller.scrollTop = index * rowHeight;
    this.draw();
  }

  private draw(): void {
    const { scrollTop, clientHeight } = this.scroller;
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows, this.count);
    const start = Math.min(Math.max(Math.floor(scrollTop / rowHeight) - spareRows, 0), end);
    const kept = this.drawn;
    this.drawn = new Map();
    let previous = this.above;
    for (let index = start; index < end; index++) {
      const row = kept.get(index) ?? this.makeRow(index);
      if (!kept.delete(index)) previous.after(row);
      this.drawn.set(index, row);
      previous = row;
    }
    for (const row of kept.values()) row.remove();
    this.above.style.height = `${start * rowHeight}px`;
    this.below.style.height = `${(this.count - end) * rowHeight}px`;
  }
}
