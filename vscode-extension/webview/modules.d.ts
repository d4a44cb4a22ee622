declare module "*.css";

// The package has no types of its own. This is the part in use.
declare module "d3-flame-graph" {
  import type { HierarchyRectangularNode } from "d3-hierarchy";
  import type { Selection } from "d3-selection";

  /** `x0` and `x1` are fractions of the chart's width. */
  export type Frame<Data> = HierarchyRectangularNode<Data> & { highlight?: boolean };

  export interface Chart<Data> {
    (selection: Selection<HTMLDivElement, Data, null, undefined>): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    inverted(rootOnTop: boolean): this;
    transitionDuration(milliseconds: number): this;
    resetHeightOnZoom(reset: boolean): this;
    getName(name: (frame: Frame<Data>) => string): this;
    setLabelHandler(tooltip: (frame: Frame<Data>) => string): this;
    setColorMapper(color: (frame: Frame<Data>) => string): this;
    setSearchMatch(matches: (frame: Frame<Data>, term: string) => boolean): this;
    setSearchHandler(handler: (matches: Frame<Data>[]) => void): this;
    onClick(handler: (frame: Frame<Data>) => void): this;
    onHover(handler: (frame: Frame<Data>) => void): this;
    search(term: string): void;
    resetZoom(): void;
    update(): this;
    destroy(): this;
  }

  export default function flamegraph<Data>(): Chart<Data>;
}
