// A supervisor changes a bet's limits, from the next round.

import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { betTitle, limits } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { NOT_AN_AMOUNT, parseAmount } from "./amount.js";
import { group, openChoices } from "./choices.js";

const usualOf = (limit) => ({ minimum: limit.usual_minimum, maximum: limit.usual_maximum });

export function openLimits(table) {
  function choice(limit) {
    const { info } = table;
    const next = limits(info, limit);
    const now = limits(info, info.bets.find(({ name }) => name === limit.bet) ?? {});
    const when = now === next ? "" : "Next round: ";
    const label = [betTitle(info, limit.bet), h("small", when, next)];
    return button(label, () => openLimit(table, limit));
  }
  const choices = () => group("Which bet?", table.state.limits.map(choice));
  openChoices(table, "Change limits", choices, () => [table.state.limits, table.info]);
}

function openLimit(table, limit) {
  const { info } = table;
  const title = `${betTitle(info, limit.bet)} limits`;
  const approved = limits(info, { minimum: limit.lowest, maximum: limit.highest });
  const usual = limits(info, usualOf(limit));

  function authorise(chosen) {
    const action = { do: "set_limits", bet: limit.bet, ...chosen };
    const note = "A supervisor must authorise this. It applies from the next LOCK.";
    table.authorise(`${title}: ${limits(info, chosen)}`, action, { note });
  }

  // The table checks again. This only saves asking for a badge in vain.
  function submit(typed) {
    const [minimum, maximum] = ["minimum", "maximum"].map((name) =>
      typed[name].trim() ? parseAmount(typed[name]) : limit[name],
    );
    const refuse = (message) => ({ ok: false, message });
    if (!minimum || !maximum) return refuse(NOT_AN_AMOUNT);
    if (minimum < limit.lowest || Math.max(minimum, maximum) > limit.highest)
      return refuse(`Only ${approved} is approved.`);
    return minimum > maximum
      ? refuse("The minimum is above the maximum.")
      : authorise({ minimum, maximum });
  }

  const amount = (label, name) =>
    field(`${label} (${info.currency})`, name, {
      keys: "decimal",
      maxlength: 10,
      placeholder: String(limit[name] / 100),
    });
  const fields = [
    h("p.note", `Approved: ${approved}. An empty box stays as it is.`),
    h(".pair", amount("Minimum", "minimum"), amount("Maximum", "maximum")),
    h("p.quiet", `Usually ${usual}`),
  ];
  const extra =
    usual !== limits(info, limit) && button("Back to usual", () => authorise(usualOf(limit)));
  openSheet(title, form({ fields, action: "Set", submit, extra }));
}
