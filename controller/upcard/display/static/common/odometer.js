import { h, paint } from "./dom.js";
import { money, moneyParts } from "./format.js";

const ROLL_MS = 2500;

/** An amount that rolls up to the ledger's figure, drops to it at once, and is never above it. */
export class Odometer {
  #element;
  #meter = null;
  #from = 0;
  #shown = 0;
  #startedAt = 0;
  #frame = 0;

  constructor(element) {
    this.#element = element;
  }

  show(meter) {
    const previous = this.#meter;
    this.#meter = meter;
    if (previous?.cents === meter.cents) return;
    this.#from = previous ? Math.min(this.#shown, meter.cents) : meter.cents;
    this.#startedAt = performance.now();
    this.#element.style.setProperty("--figures", money(meter, meter.cents, { exact: true }).length);
    this.#roll();
  }

  #roll() {
    const progress = Math.min(1, (performance.now() - this.#startedAt) / ROLL_MS);
    const eased = 1 - (1 - progress) ** 2;
    this.#shown = this.#from + Math.floor((this.#meter.cents - this.#from) * eased);
    this.#element.dataset.cents = this.#shown;
    paint(this.#element, this.#shown, () =>
      moneyParts(this.#meter, this.#shown, { exact: true }).map(drum),
    );
    cancelAnimationFrame(this.#frame);
    if (this.#shown < this.#meter.cents) this.#frame = requestAnimationFrame(() => this.#roll());
  }
}

function drum({ type, value }) {
  if (type !== "integer" && type !== "fraction") return h("span.mark", { class: type }, value);
  return [...value].map((digit) => h("span.digit", digit));
}
