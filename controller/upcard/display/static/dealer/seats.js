// The seats before the reveal, as the dealer faces them: seat 1 on the left.

import { button, h } from "../common/dom.js";
import { DECISIONS, betTitle, money } from "../common/format.js";
import { openSeat } from "./seat.js";

export const seatNumbers = (info) => Array.from({ length: info.seats }, (_, index) => index + 1);

function status({ phase, step, closed_spots, blind_seats }, number, seat) {
  if (closed_spots.includes(`seat${number}`)) return ["closed", "Closed"];
  if (step.place === `seat${number}`) return ["next", "▶ Next"];
  if (blind_seats.includes(number) && phase === "deciding" && seat?.decision === "undecided")
    return ["blind", "Tap to declare"];
  if (!seat) return ["empty", blind_seats.includes(number) ? "No sensor" : ""];
  return phase === "deciding" ? [seat.decision, DECISIONS[seat.decision]] : ["betting", ""];
}

function bet(info, { bet: name, cents }) {
  return h(
    "span.bet",
    { class: name },
    h("span.clip", betTitle(info, name)),
    cents != null && h("b", money(info, cents)),
  );
}

export function seats(table) {
  const { info, state } = table;
  function column(number) {
    const seat = state.round.seats.find((each) => each.seat === number);
    const [look, label] = status(state, number, seat);
    const face = [
      h("b.number", number),
      h(
        "span.bets",
        seat?.bets.map((each) => bet(info, each)),
      ),
      state.progressive?.refused.includes(number) && h("span.refused", "Return chip"),
      h("span.status", label),
    ];
    return button(face, () => openSeat(table, number), {
      class: ["seat", look],
      "data-seat": number,
    });
  }
  return h(".seats", seatNumbers(info).map(column));
}
