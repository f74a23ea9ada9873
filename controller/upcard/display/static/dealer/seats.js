// The seats before the results, as the dealer faces them: seat 1 on the left.

import { button, h } from "../common/dom.js";
import { DECISIONS, betTitle } from "../common/format.js";
import { amount } from "./amount.js";
import { instruction, remarksOn } from "./moves.js";
import { openSeat } from "./seat.js";

function status({ phase, step, closed_spots, blind_seats, sessions }, number, seat) {
  if (seat?.killed) return ["killed", "Killed"];
  if (step.place === `seat${number}`)
    return ["next", step.code === "deal" ? "▶ Next" : "▶ This hand"];
  if (blind_seats.includes(number) && phase === "deciding" && seat?.decision === "undecided")
    return ["blind", "Tap to declare"];
  // The table takes a swept Ante for a fold only once it has stayed away.
  if (seat?.decision === "undecided" && step.code === "reveal") return ["fold", "Swept"];
  if (seat && ["deciding", "settling"].includes(phase))
    return [seat.decision, DECISIONS[seat.decision]];
  if (closed_spots.includes(`seat${number}`)) return ["closed", "Closed"];
  // Seen between rounds, which is when another player may have taken the seat.
  const { card, average_bet } = sessions.find((each) => each.seat === number) ?? {};
  const rated = phase === "betting" && (card || average_bet) ? "Rated" : "";
  return seat ? ["betting", rated] : ["empty", blind_seats.includes(number) ? "No sensor" : rated];
}

/** One tile for each spot that has a bet, is closed, or has chips to be moved. */
function spots(info, state, number, seat) {
  const swept = ({ bet }) => bet === "ante" && seat.decision === "fold" && !seat.killed;
  const bets = seat?.bets.filter((each) => !swept(each)) ?? [];
  const moves = state.moves.filter(
    (move) => move.seat === number && move.round === state.round.number,
  );
  const closed = state.closed_spots
    .map((spot) => spot.split("."))
    .filter(([place, bet]) => place === `seat${number}` && bet)
    .map(([, bet]) => bet);
  function tile(name) {
    const bet = bets.find((each) => each.bet === name);
    const own = moves.filter((move) => move.bet === name);
    return h(
      "span.spot",
      { class: [bet && "bet", own.length > 0 && "move"], "data-bet": name, "data-do": own[0]?.do },
      h("small", betTitle(info, name)),
      closed.includes(name) && h("i", "Closed"),
      own.map((move) => [instruction(info, move), remarksOn(move)]),
      own.length === 0 && bet?.cents != null && h("b", amount(info, bet.cents)),
    );
  }
  return [...new Set([...[...bets, ...moves].map(({ bet }) => bet), ...closed])].map(tile);
}

export function seats(table) {
  const { info, state } = table;
  function column(number) {
    const seat = state.round.seats.find((each) => each.seat === number);
    const [look, label] = status(state, number, seat);
    const face = [
      h("b.number", number),
      h("span.spots", spots(info, state, number, seat)),
      h("span.status", label),
    ];
    return button(face, () => openSeat(table, number), {
      class: ["seat", look],
      "data-seat": number,
    });
  }
  const counted = { "data-kind": "seat", "data-count": info.seats };
  return h(".seats", counted, table.seatNumbers.map(column));
}
