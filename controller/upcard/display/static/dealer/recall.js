import { card, hand } from "../common/cards.js";
import { openSheet } from "../common/dialog.js";
import { button, h, replace } from "../common/dom.js";
import { timeOfDay, words } from "../common/format.js";
import { results } from "./results.js";

export function checks(graded) {
  return h(
    "ul.grades",
    graded.map(({ check, grade }) => h("li", { class: grade }, `${words(check)}: `, h("b", grade))),
  );
}

function story(info, { round, dealer, checks: graded, deviations, rulings }) {
  const cards = round.dealer
    ? hand(round.dealer, { small: true })
    : round.up_card && card(round.up_card, { small: true });
  return [
    h(
      ".summary",
      h(
        "p",
        h("b", `Round ${round.number}`),
        ` at ${timeOfDay(info, round.locked_ms)}, dealt by ${dealer}`,
      ),
      h("b", round.void ? "Void" : round.dealer && `Dealer: ${round.dealer.title}`),
      cards,
    ),
    h(
      "ul.log",
      deviations.map(({ level, message }) => h("li", h("b", `${words(level)}: `), message)),
      rulings.map(({ ruling, by, reason }) =>
        h("li", h("b", `${words(ruling)}, by ${by}: `), reason),
      ),
    ),
    results(info, round),
    checks(graded),
  ];
}

export function openRecall({ info, recall }) {
  if (recall.length === 0) return openSheet("Recall", h("p.note", "No round has closed yet."));
  const page = h(".story");
  const tabs = recall.map(({ round, deviations }, index) =>
    button([round.number, h("small", round.void ? "void" : deviations.length > 0 && "noted")], () =>
      show(index),
    ),
  );
  function show(index) {
    tabs.forEach((tab, each) => tab.setAttribute("aria-pressed", each === index));
    replace(page, story(info, recall[index]));
  }
  show(0);
  openSheet("Recall", h(".recall", h("nav", tabs), page));
}
