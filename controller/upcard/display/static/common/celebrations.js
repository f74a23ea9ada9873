const SHOW_MS = 14_000;
const FRESH_MS = 20_000; // An approval older than this, first seen after an outage, is only listed.

/** Each hit is celebrated once, in turn, and only if it happened while this page was watching. */
export class Celebrations {
  #seen = null;
  #queue = [];
  #endsAt = null;

  notice(hits, poolClockMs) {
    // A pool of release 1 gives only the time of the claim.
    const ageMs = (hit) => poolClockMs - (hit.awarded_ms ?? hit.at_ms);
    const isNews = (hit) => this.#seen && !this.#seen.has(hit.id) && ageMs(hit) < FRESH_MS;
    this.#queue.push(...hits.filter(isNews).reverse());
    this.#seen ??= new Set();
    for (const hit of hits) this.#seen.add(hit.id);
  }

  current() {
    if (this.#endsAt !== null && performance.now() > this.#endsAt) {
      this.#queue.shift();
      this.#endsAt = null;
    }
    if (this.#queue.length) this.#endsAt ??= performance.now() + SHOW_MS;
    return this.#queue[0];
  }
}
