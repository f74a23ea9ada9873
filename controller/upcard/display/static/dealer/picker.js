// Blind entry: the whole deck is offered, with no hint of what the table expects.

import { card, cardName } from "../common/cards.js";
import { closeSheet, openSheet } from "../common/dialog.js";
import { button, h, replace } from "../common/dom.js";
import { RANKS, SUITS, rankLabel, suitIcon } from "../common/suits.js";

/** `submit(cards)` may resolve to a reply, whose refusal is shown here. */
export function cardPicker(count, submit, extra) {
  let chosen = [];
  const tray = h(".hand");
  const problem = h("p.problem", { role: "alert" });
  const confirm = button("Confirm", send, { class: "primary" });
  const keys = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => key(rank + suit)));

  function key(code) {
    const [rank, suit] = code;
    return button([rankLabel(rank), suitIcon(suit)], () => toggle(code), {
      class: suit,
      value: code,
      "aria-label": cardName(code),
    });
  }

  function choose(cards) {
    chosen = cards;
    for (const each of keys) each.setAttribute("aria-pressed", chosen.includes(each.value));
    replace(
      tray,
      Array.from({ length: count }, (_, i) =>
        chosen[i] ? card(chosen[i], { small: true }) : h(".slot"),
      ),
    );
    confirm.disabled = chosen.length !== count;
  }

  function toggle(code) {
    choose(
      chosen.includes(code)
        ? chosen.filter((other) => other !== code)
        : [...chosen.slice(0, count - 1), code],
    );
  }

  async function send() {
    const cards = chosen;
    choose([]); // A second entry must be as blind as the first.
    const reply = await submit(cards);
    if (reply?.ok && confirm.isConnected) closeSheet();
    else problem.textContent = reply?.message ?? "";
  }

  choose([]);
  return h(".picker", h(".deck", keys), h(".tray", tray, problem, extra, confirm));
}

export function openPicker(title, count, submit, extra) {
  openSheet(title, cardPicker(count, submit, extra));
}
