// The middle of the sign: the dealer's cards, and a row for each seat.

import { backs, card, hand, seatHand } from "../common/cards.js";
import { h, paint } from "../common/dom.js";
import { DECISIONS, betTitle, money, outcome } from "../common/format.js";

const CALLS = {
  closed: "Table closed",
  betting: "Place your bets",
  dealing: "No more bets",
  deciding: "Play or fold",
  settling: "Showdown",
};
const MAIN_BETS = ["ante", "play"];

function call({ paused, phase, round }) {
  if (paused) return "One moment, please";
  return round.void ? "Round void" : CALLS[phase];
}

function dealer(info, round, isPrevious) {
  const who = isPrevious ? "Last round: dealer" : "Dealer";
  if (round.void)
    return [
      h(".hand", backs(5)),
      h("p", isPrevious ? "Last round void: all bets returned" : "All bets are returned"),
    ];
  if (round.dealer?.cards.length) {
    const { title, qualifies } = round.dealer;
    const cap =
      round.payout_cap != null && h("small", `Payout limit ${money(info, round.payout_cap)}`);
    return [
      hand(round.dealer),
      h("p", h("small", who), title, qualifies === false && h("em", "Does not qualify"), cap),
    ];
  }
  const upCard = round.up_card && card(round.up_card, { mark: "up" });
  return [h(".hand", backs(5), upCard), h("p", h("small", upCard ? "Dealer's up card" : who))];
}

function bonuses(info, seat) {
  const won = seat.payments.filter(
    ({ bet, result }) => result === "win" && !MAIN_BETS.includes(bet),
  );
  // The progressive ranks five cards, so it may know the hand by a better name.
  const name = ({ bet, line }) =>
    betTitle(info, bet) +
    (bet === "progressive" && line && line !== seat.hand?.title ? `: ${line}` : "");
  return [...new Set(won.map(name))].join(" · ");
}

function seatRow(info, round, seat, phase) {
  const decision = phase === "dealing" ? "" : DECISIONS[seat.decision];
  const [mark, result] = seat.outcome
    ? outcome(seat.outcome)
    : ["", round.void ? "Returned" : decision];
  const extras = bonuses(info, seat);
  return h(
    "li",
    { class: seat.outcome ?? seat.decision, "data-seat": seat.seat },
    h("b.seat", seat.seat),
    seat.hand?.cards.length ? seatHand(seat) : h(".hand.down", backs(5)),
    h(
      ".what",
      h("span.clip", seat.hand?.title),
      h("strong.result", h("i", mark), result),
      extras && h("small.clip", `★ ${extras}`),
    ),
  );
}

export function showStage(info, state) {
  const between = state.phase === "betting" || state.phase === "closed";
  const round = between ? state.phase === "betting" && state.previous : state.round;
  document.getElementById("stage").classList.toggle("paused", state.paused);
  paint("call", call(state), () => call(state));
  paint("dealer", [round?.number, round?.void, round?.dealer, round?.up_card, between], () =>
    round
      ? dealer(info, round, between)
      : h(".hand.fan", ["Ts", "Jh", "Qc", "Kd", "As"].map(emblem)),
  );
  paint("seats", [info, round, state.phase], () =>
    round
      ? round.seats
          .toSorted((a, b) => a.seat - b.seat)
          .map((seat) => seatRow(info, round, seat, state.phase))
      : info.notes.map((note) => h("li.rule", note)),
  );
}

/** Decoration while there is no round to show: it must not pass for a dealt card. */
function emblem(code) {
  const element = card(code);
  delete element.dataset.card;
  element.setAttribute("aria-hidden", "true");
  return element;
}
