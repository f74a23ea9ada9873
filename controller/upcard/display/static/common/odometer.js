import { h, paint } from "./dom.js";
import { decimals, moneyParts } from "./format.js";

const ROLL_MS = 2500;
// The most room that a character of each part takes, as base.css draws it.
const EMS = { integer: 0.58, fraction: 0.58, currency: 0.62 };
const MARK_EMS = 0.28;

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
    this.#element.style.setProperty("--ems", ems(figures(meter, meter.cents)));
    this.#roll();
  }

  #roll() {
    const progress = Math.min(1, (performance.now() - this.#startedAt) / ROLL_MS);
    const eased = 1 - (1 - progress) ** 2;
    this.#shown = this.#from + Math.floor((this.#meter.cents - this.#from) * eased);
    this.#element.dataset.cents = this.#shown;
    paint(this.#element, this.#shown, () => figures(this.#meter, this.#shown).map(drum));
    cancelAnimationFrame(this.#frame);
    if (this.#shown < this.#meter.cents) this.#frame = requestAnimationFrame(() => this.#roll());
  }
}

/** Parts of a yen would come and go as it rolls. */
function figures(meter, cents) {
  return moneyParts(meter, decimals(meter) ? cents : cents - (cents % 100), { exact: true });
}

const ems = (parts) =>
  parts.reduce((sum, { type, value }) => sum + value.length * (EMS[type] ?? MARK_EMS), 0);

function drum({ type, value }) {
  if (type !== "integer" && type !== "fraction") return h("span.mark", { class: type }, value);
  return [...value].map((digit) => h("span.digit", digit));
}
