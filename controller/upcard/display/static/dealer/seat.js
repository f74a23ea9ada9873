// Everything that can be done to one seat.

import { closeSheet, form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { betTitle, money, words } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { parseAmount } from "./amount.js";

const NOT_SPOTS = ["ante_bonus", "envy"];

/** A sheet of buttons. `build` gets `act`, which makes a button that sends an action at once. */
export function openChoices(table, title, build) {
  const problem = h("p.problem", { role: "alert" });
  async function send(action) {
    const reply = await table.send(action);
    if (reply.ok) closeSheet();
    else problem.textContent = reply.message;
  }
  const act = (label, action) => button(label, () => send(action));
  openSheet(title, [build(act), problem]);
}

export function group(title, ...buttons) {
  const shown = buttons.flat().filter(Boolean);
  return shown.length > 0 && [title && h("h3", title), h(".choices", shown)];
}

export function openStake(table, seat, bet) {
  function submit({ amount }) {
    const cents = parseAmount(amount);
    if (cents) return table.send({ do: "enter_stake", seat, bet, cents });
    return {
      ok: false,
      message: "Enter an amount such as 25 or 12.50, with no mark between thousands.",
    };
  }
  const fields = field(`Stake (${table.info.currency})`, "amount", {
    keys: "decimal",
    maxlength: 10,
  });
  openSheet(
    `Seat ${seat}: ${betTitle(table.info, bet)}`,
    form({ fields, action: "Enter", submit }),
  );
}

function spotSwitch(table, spot, name) {
  const closed = !table.state.closed_spots.includes(spot);
  const verb = closed ? "Close" : "Reopen";
  return button(`${verb} ${name}`, () =>
    table.authorise(`${verb} ${words(spot).toLowerCase()}`, { do: "set_spot", spot, closed }),
  );
}

export function openSeat(table, number) {
  const { info, state } = table;
  const place = `seat${number}`;
  const seat = state.round.seats.find((each) => each.seat === number);
  const spots = info.bets.filter(({ name }) => !NOT_SPOTS.includes(name));
  const stake = ({ bet, cents }) =>
    button(`${betTitle(info, bet)}${cents == null ? "" : ` ${money(info, cents)}`}`, () =>
      openStake(table, number, bet),
    );
  openChoices(table, `Seat ${number}`, (act) => [
    group("Enter a stake", seat?.bets.filter(({ source }) => source !== "fixed").map(stake)),
    seat &&
      state.phase === "deciding" &&
      group(
        "Declare, where the sensors cannot tell",
        act("Plays", { do: "declare", seat: number, decision: "play" }),
        act("Folds", { do: "declare", seat: number, decision: "fold" }),
      ),
    seat &&
      state.phase === "settling" &&
      group("Check", act("Scan this hand", { do: "scan_hand", place })),
    group(
      "Supervisor",
      spotSwitch(table, place, "seat"),
      spots.map(({ name, title }) => spotSwitch(table, `${place}.${name}`, title)),
    ),
  ]);
}
