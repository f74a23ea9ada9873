// The middle of the screen: what stops play, then the chips to move, over the seats or the deck.

import { h } from "../common/dom.js";
import { holdPanel } from "./holds.js";
import { countsForPrize } from "./keys.js";
import { earlierRounds } from "./moves.js";
import { Pager } from "./pager.js";
import { cardPicker } from "./picker.js";
import { prizePanel } from "./prizes.js";
import { hasResults, moveRows, resultRows, roundRemarks } from "./results.js";
import { openSeat } from "./seat.js";
import { seats } from "./seats.js";

const pager = new Pager();
document.getElementById("work").append(pager.element);

/** The prizes that hold play. Any other waits in the line of messages. */
export function holdingPrizes(state) {
  const holds = state.step.code === "prize" || countsForPrize(state);
  return holds ? state.prizes.filter((prize) => prize.round === state.round.number) : [];
}

function seatsData({ info, state }) {
  const { round, phase, step, closed_spots, blind_seats, moves, sessions } = state;
  return [info, round, phase, step, closed_spots, blind_seats, moves, sessions];
}

function list(table) {
  const { info, state, recall } = table;
  const { holds, moves, round, allowed } = state;
  const prizes = holdingPrizes(state);
  const results = hasResults(round) && round;
  // The deck takes the place of the seats, which would have shown this round's moves.
  const keying = state.step.code === "key-cards";
  const loose = [...earlierRounds(state), ...(keying && !results ? [round.number] : [])];
  const voids = recall.filter((each) => each.round.void).map((each) => each.round.number);
  // A hold may need the whole page, so the seats then follow it in the list.
  const heldSeats = holds.length > 0 && !results && seatsData(table);
  const onSeat = (seat) => openSeat(table, seat);
  const draw = () => [
    holds.map((hold) => holdPanel(table, hold)),
    prizes.map((prize) => prizePanel(table, prize)),
    loose.map((number) => moveRows(info, number, moves, voids.includes(number))),
    results && !keying && [roundRemarks(info, round), resultRows(info, round, moves, { onSeat })],
    heldSeats && seats(table),
  ];
  return [[info, holds, prizes, moves, results, allowed, keying, loose, voids, heldSeats], draw];
}

function foot(table) {
  const { step, round, holds } = table.state;
  if (step.code === "key-cards") {
    const submit = (cards) => table.press({ do: "key_cards", cards });
    return [[step, round.number], () => cardPicker(step.cards, submit)];
  }
  if (hasResults(round) || holds.length > 0) return undefined;
  const caption = earlierRounds(table.state).length > 0 && `Bets for round ${round.number}`;
  return [seatsData(table), () => [caption && h("h2.caption", caption), seats(table)]];
}

export function showWork(table) {
  const { round, holds, prizes } = table.state;
  const subject = [round.number, hasResults(round), [...holds, ...prizes].map(({ id }) => id)];
  pager.show(subject, list(table), foot(table));
}
