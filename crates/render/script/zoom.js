// The part of an axis that is in view. Charts that share one move together.

/** Says "change" at every step, and "settle" when the user has finished one. */
export class Zoom extends EventTarget {
  /** What a click picked out. @type {Range2 | null} */
  selected = null;
  /** A gesture is going on. */
  isMoving = false;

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

  /** As much of `from` to `to` as there is, with ends that are short to write. @param {number} from @param {number} to @returns {Range2} */
  fit(from, to) {
    const [first, last] = this.whole;
    const length = Math.max(to - from, this.narrowest);
    if (length >= last - first) return this.whole;
    const start = Math.max(first, Math.min((from + to - length) / 2, last - length));
    const step = 10 ** Math.max(0, Math.floor(Math.log10(length / 200)));
    const round = (/** @type {number} */ at) => (at < first + step ? first : at > last - step ? last : Math.round(at / step) * step);
    return [round(start), round(start + length)];
  }

  /** @param {Range2} range */
  set(range) {
    this.range = range;
    this.changed();
  }

  /** @param {number} from @param {number} to @param {boolean} settles False while a gesture goes on. */
  show(from, to, settles = true) {
    this.isMoving = !settles;
    this.set(this.fit(from, to));
    if (settles) this.settle();
  }

  /** @param {number} factor Below 1 zooms in. @param {number} about What stays in place. */
  scale(factor, about = (this.range[0] + this.range[1]) / 2, settles = true) {
    const [from, to] = this.range;
    this.show(about - (about - from) * factor, about + (to - about) * factor, settles);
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

  settle() {
    this.isMoving = false;
    this.dispatchEvent(new Event("settle"));
  }
}
