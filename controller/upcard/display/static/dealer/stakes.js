// Entering a stake that no sensor read, or correcting one.

import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { betTitle, limits, money } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { NOT_AN_AMOUNT, amount, parseAmount } from "./amount.js";

export function openStake(table, seat, { bet, cents: entered }) {
  const { info, state: begun } = table;
  const title = `Seat ${seat}: ${betTitle(info, bet)}`;
  const range = limits(info, info.bets.find(({ name }) => name === bet) ?? {});
  function submit(typed) {
    const cents = parseAmount(typed.amount);
    if (!cents) return { ok: false, message: NOT_AN_AMOUNT };
    const action = { do: "enter_stake", seat, bet, cents };
    return table.sendOrAuthorise(`${title} of ${money(info, cents)}`, action, begun);
  }
  const fields = [
    entered != null && h("p.note", "Entered as ", amount(info, entered), "."),
    field(`Stake (${info.currency})`, "amount", { keys: "decimal", maxlength: 10 }),
    range && h("p.quiet", `Limits: ${range}`),
  ];
  openSheet(title, form({ fields, action: "Enter", submit }));
}

export function stakeWords(info, { bet, cents }) {
  return [betTitle(info, bet), cents != null && [" ", amount(info, cents)]];
}

export const stakeButton = (table, seat, stake) =>
  button(stakeWords(table.info, stake), () => openStake(table, seat, stake));
