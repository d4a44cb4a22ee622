/** Tells the last of several requests under way from those that it has overtaken. */
export class Latest {
  private started = 0;

  /** The result says, whenever it is called, whether this is still the last. */
  start(): () => boolean {
    const own = ++this.started;
    return () => own === this.started;
  }
}
