// What a supervisor says of a seat's player: their card, their average bet, and their other seats.

import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { money } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { NOT_AN_AMOUNT, parseAmount } from "./amount.js";
import { group, openChoices } from "./choices.js";
import { closeUnless } from "./live.js";

const sessionAt = (table, seat) => table.state.sessions.find((each) => each.seat === seat);

/** What was begun for one player must not land on the next. */
function closeWithSession(table, seat) {
  const first = sessionAt(table, seat)?.first;
  closeUnless(() => !first || sessionAt(table, seat)?.first === first);
}

function authorise(table, title, action, note) {
  table.authorise(title, action, { note });
  closeWithSession(table, action.seat);
}

function describe(info, { card, average_bet: cents }) {
  const bet = cents ? `Average bet ${money(info, cents)}.` : "No average bet.";
  return `${card ? `Card ${card}.` : "No card."} ${bet}`;
}

function openCard(table, seat) {
  const { info } = table;
  const { card: before, average_bet: cents } = sessionAt(table, seat) ?? {};
  const refused = (message) => ({ ok: false, message });
  function submit(typed) {
    const card = typed.card.replace(/[\s-]/g, "") || null;
    const average_bet = parseAmount(typed.average);
    if (card && !/^\d{1,20}$/.test(card))
      return refused("Enter the card's number, of up to 20 digits. No name is kept.");
    if (typed.average.trim() && !(average_bet && average_bet <= 100_000_000))
      return refused(NOT_AN_AMOUNT);
    const action = { do: "rate_seat", seat, card, average_bet };
    const replaces = before && before !== card;
    const note = [describe(info, action), replaces && ` Card ${before} loses this whole session.`];
    return authorise(table, `Rate seat ${seat}`, action, note);
  }
  const fields = [
    field("Player's card number", "card", { keys: "numeric", maxlength: 32, value: before }),
    field(`Average Ante (${info.currency})`, "average", {
      keys: "decimal",
      maxlength: 10,
      value: cents && (cents / 100).toFixed(cents % 100 ? 2 : 0),
    }),
  ];
  openSheet(`Rate seat ${seat}`, form({ fields, action: "Next", submit }));
  closeWithSession(table, seat);
}

export function openPlayer(table, seat) {
  const inRound = () =>
    table.state.phase !== "betting" && table.state.round.seats.some((each) => each.seat === seat);
  const supervised = (label, title, action, attributes) =>
    button(label, () => authorise(table, title, { seat, ...action }), attributes);
  function choices() {
    const session = sessionAt(table, seat);
    const joined = session?.joined ?? [];
    const others = table.seatNumbers.filter((other) => other !== seat && !joined.includes(other));
    const since = session && `Since round ${session.first}. ${describe(table.info, session)}`;
    return [
      h(
        "p.note",
        since ?? "No session has begun at this seat.",
        joined.length > 0 && ` Also at seat ${joined.join(" and ")}.`,
      ),
      group(
        "This seat",
        button("Card and average bet", () => openCard(table, seat)),
        session &&
          supervised(
            inRound() ? ["Player has left", h("small", "after this round")] : "Player has left",
            `End seat ${seat}'s session`,
            { do: "end_session" },
            { disabled: inRound() },
          ),
        joined.length > 0 &&
          supervised("Not the same player", `Part seat ${seat} from the others`, {
            do: "join_seats",
            other: null,
          }),
      ),
      group(
        "Join it to the player's other seat",
        others.map((other) =>
          supervised(`Seat ${other}`, `Join seats ${seat} and ${other}`, {
            do: "join_seats",
            other,
          }),
        ),
      ),
    ];
  }
  openChoices(table, `Player at seat ${seat}`, choices, () => [table.state.sessions, inRound()]);
}
