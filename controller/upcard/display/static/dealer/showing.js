// With no deal on record, the dealer says which hand won, and then enters its cards.

import { closeSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { group, openChoices } from "./choices.js";

export const isRetrofit = ({ info }) => info.deal_on_record === false;

export const takesHands = (table) =>
  isRetrofit(table) && table.state.phase === "settling" && table.state.holds.length === 0;

export const sensesAntes = ({ info }) => info.bets.some(({ name }) => name === "ante");

const whose = (place) => (place === "dealer" ? "the dealer's" : `seat ${place.slice(4)}'s`);

/** A hand that has a result is a supervisor's to change, so a badge may be asked for. */
export function handButton(table, label, place, { withdraw = false, ...look } = {}) {
  const title = `${withdraw ? "Withdraw" : "Replace"} ${whose(place)} hand`;
  async function send({ currentTarget }) {
    const sheet = currentTarget.closest("dialog");
    const reply = await table.sendOrAuthorise(title, { do: "scan_hand", place, withdraw });
    if (reply?.ok && sheet.isConnected) closeSheet();
    else if (reply) sheet.querySelector(".problem").textContent = reply.message;
  }
  return button(label, send, look);
}

export function handChoices(table, place, isShown) {
  return group(
    "This hand",
    handButton(table, isShown ? "Enter it again" : "Enter its cards", place),
    isShown && handButton(table, "Withdraw it", place, { withdraw: true }),
  );
}

export function openWinners(table) {
  const hasBet = ({ bets }) => bets.some(({ bet }) => bet === "progressive");
  const bettors = () => table.state.round.seats.filter(hasBet).map(({ seat }) => seat);
  function choices() {
    const playing = (number) =>
      !sensesAntes(table) ||
      table.state.round.seats.some(({ seat, decision }) => seat === number && decision !== "fold");
    const unbet = (number) => playing(number) && !bettors().includes(number);
    const seats = (wanted, look) =>
      table.seatNumbers
        .filter((number) => (wanted ? bettors().includes(number) : unbet(number)))
        .map((number) => handButton(table, `Seat ${number}`, `seat${number}`, { class: look }));
    return [
      h("p.note", "Leave the cards in place. Enter every winning hand, one after another."),
      group("With a progressive bet", seats(true, "primary")),
      table.info.bets.some(({ name }) => name === "envy") &&
        group("With none, for a hand that earns the others envy", seats(false)),
    ];
  }
  openChoices(table, "Which seat won?", choices, bettors);
}
