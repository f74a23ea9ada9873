// A settled or void round, in pay order: money where the stake is known, and odds where it is not.

import { seatHand } from "../common/cards.js";
import { h } from "../common/dom.js";
import { betTitle, money, outcome } from "../common/format.js";

function instruction(info, { result, net, hand_over, pays, waiting }, folded) {
  if (waiting) return "Wait";
  if (result === "push") return "Push";
  // A fold's chips were swept before the reveal.
  const loss = folded ? "Lost" : "Take";
  if (result === "lose") return net ? `${loss} ${money(info, -net)}` : loss;
  return `Pay ${hand_over == null ? pays : money(info, hand_over)}`;
}

function payment(info, each, folded) {
  const remarks = [
    each.returned > 0 && `return ${money(info, each.returned)}`,
    each.capped && "capped",
    each.reportable && "tax form",
  ].filter(Boolean);
  const racked = each.bet === "progressive" && each.result === "lose";
  return h(
    "li",
    {
      class: [each.result, each.waiting && "waiting"],
      "data-bet": each.bet,
      title: each.line || null,
    },
    h("small", betTitle(info, each.bet)),
    h("b", racked ? "No win" : instruction(info, each, folded)),
    remarks.length > 0 && h("em", remarks.join(", ")),
  );
}

function refund(info, { bet, cents }) {
  return h(
    "li.push",
    h("small", betTitle(info, bet)),
    h("b", cents == null ? "Return" : `Return ${money(info, cents)}`),
  );
}

function seatRow(info, round, seat, onSeat) {
  const [mark, result] = round.void ? ["↩", "Void"] : outcome(seat.outcome ?? seat.decision);
  const moves = round.void
    ? seat.bets.map((bet) => refund(info, bet))
    : seat.payments.map((each) => payment(info, each, seat.outcome === "fold"));
  const net =
    seat.total != null && !round.void && `${seat.total > 0 ? "+" : ""}${money(info, seat.total)}`;
  return h(
    "li.result",
    { class: seat.outcome, "data-seat": seat.seat, onclick: onSeat && (() => onSeat(seat.seat)) },
    h("b.number", seat.seat),
    seat.hand?.cards.length ? seatHand(seat) : h("span"),
    h(".verdict", h("b", `${mark} ${result}`), h("small.clip", seat.hand?.title)),
    h("ul.payments", moves),
    net && h(".net", h("small", "Net"), h("b", net)),
  );
}

export function results(info, round, onSeat) {
  return [
    round.unverified && h("p.remark", "Unverified: no device read this round's cards."),
    round.payout_cap != null &&
      h("p.remark", `The payout limit of ${money(info, round.payout_cap)} applies.`),
    h(
      "ol.results",
      round.seats.map((seat) => seatRow(info, round, seat, onSeat)),
    ),
  ];
}
