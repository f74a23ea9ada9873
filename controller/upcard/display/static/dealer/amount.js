import { h } from "../common/dom.js";
import { money } from "../common/format.js";

const SHORT = 11; // Characters that a seat's column holds at full size.

/** An amount is never broken across lines, so a long one is set smaller where room is short. */
export function amount(info, cents, options) {
  const text = money(info, cents, options);
  return h("span.amount", { class: text.length > SHORT && "long" }, text);
}

export const NOT_AN_AMOUNT = "Enter an amount such as 25 or 12.50, with no mark between thousands.";

/** Cents for "25", "12.50" or "12,5". "1,000" could mean two things, so it gives null. */
export function parseAmount(text) {
  const match = /^(\d{1,7})(?:[.,](\d{1,2}))?$/.exec(text.trim());
  return (match && Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0"))) || null;
}
