// A list that never hides an item without saying so. It draws tighter until all of it fits, and
// failing that shows whole items a page at a time, with a count of the rest.

import { button, h, paint } from "../common/dom.js";
import { plural } from "../common/format.js";

const DENSITIES = ["roomy", "normal", "tight"];

const overflows = (box) => box.scrollHeight > box.clientHeight + 1;

/** "1 hold, 3 seats": an item gives its `data-kind`, and `data-count` if it stands for several. */
function count(items) {
  const counts = new Map();
  for (const { kind, count = 1 } of items.map((item) => item.dataset))
    counts.set(kind, (counts.get(kind) ?? 0) + Number(count));
  return [...counts].map(([kind, count]) => plural(count, kind)).join(", ");
}

function split(items, height) {
  const pages = [];
  let top = -Infinity;
  for (const item of items) {
    const box = item.getBoundingClientRect();
    if (box.bottom - top > height + 1) {
      pages.push([]);
      top = box.top;
    }
    pages.at(-1).push(item);
  }
  return pages;
}

export class Pager {
  #items = h(".items");
  #turns = h("nav.turns");
  #foot = h(".foot");
  #page = 0;
  #subject = null;
  #shown = null;
  element = h(".pager", this.#items, this.#turns, this.#foot);

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(this.element);
    // A font is fetched only once some text needs it.
    document.fonts.ready.then(() => this.#fit());
  }

  /**
   * `items` and `foot` are each [data, draw], as `paint` takes them. The foot is on every page.
   * A new `subject` starts again at the first page.
   */
  show(subject, items, foot = [null, () => null]) {
    const shown = JSON.stringify([subject, items[0], foot[0]]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    if (JSON.stringify(subject) !== this.#subject) this.#page = 0;
    this.#subject = JSON.stringify(subject);
    paint(this.#items, ...items);
    paint(this.#foot, ...foot);
    this.#fit();
  }

  #fit() {
    const items = [...this.#items.children];
    for (const item of items) item.hidden = false;
    this.#turns.hidden = true;
    for (const density of DENSITIES) {
      this.element.dataset.density = density;
      if (!overflows(this.#items) && !overflows(this.element)) return;
    }
    if (items.length < 2) return;
    this.#turns.hidden = false;
    const pages = split(items, this.#items.clientHeight);
    this.#page = Math.min(this.#page, pages.length - 1);
    for (const item of items) item.hidden = !pages[this.#page].includes(item);
    const before = count(pages.slice(0, this.#page).flat());
    const after = count(pages.slice(this.#page + 1).flat());
    paint(this.#turns, [before, after], () => [
      before && button(`▲ Back: ${before}`, () => this.#turn(-1), { class: "back" }),
      after && button(`▼ More: ${after}`, () => this.#turn(1), { class: "more" }),
    ]);
  }

  #turn(by) {
    this.#page += by;
    this.#fit();
  }
}
