// The part of an axis that is in view. Charts that share one move together.

export class Zoom extends EventTarget {
  /** What a click picked out. @type {Range2 | null} */
  selected = null;
  /** Ticks give the time of day. */
  calendar = false;

  /** @param {Range2} whole @param {number} narrowest */
  constructor(whole, narrowest) {
    super();
    this.whole = whole;
    /** @type {Range2} */
    this.range = whole;
    this.narrowest = narrowest;
  }

  get isZoomed() {
    return this.range[0] > this.whole[0] || this.range[1] < this.whole[1];
  }

  /** Shows as much of `from` to `to` as there is. @param {number} from @param {number} to */
  show(from, to) {
    const [first, last] = this.whole;
    const length = Math.max(to - from, this.narrowest);
    const start = Math.max(first, Math.min((from + to - length) / 2, last - length));
    this.range = length >= last - first ? this.whole : [start, start + length];
    this.changed();
  }

  /** @param {number} factor Below 1 zooms in. @param {number} [about] What stays in place. */
  scale(factor, about = (this.range[0] + this.range[1]) / 2) {
    const [from, to] = this.range;
    this.show(about - (about - from) * factor, about + (to - about) * factor);
  }

  /** @param {number} share Of what is in view. */
  pan(share) {
    const [from, to] = this.range;
    this.show(from + (to - from) * share, to + (to - from) * share);
  }

  reset() {
    this.show(...this.whole);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }
}
