// Everything that can be done to one seat.

import { button } from "../common/dom.js";
import { words } from "../common/format.js";
import { group, openChoices } from "./choices.js";
import { openPlayer } from "./rating.js";
import { handChoices, isRetrofit, takesHands } from "./showing.js";
import { stakeButton } from "./stakes.js";

const NOT_SPOTS = ["ante_bonus", "envy"];

function spotSwitch(table, spot, name) {
  const closed = !table.state.closed_spots.includes(spot);
  const verb = closed ? "Close" : "Reopen";
  return button(`${verb} ${name}`, () =>
    table.authorise(`${verb} ${words(spot).toLowerCase()}`, { do: "set_spot", spot, closed }),
  );
}

export function openSeat(table, number) {
  const place = `seat${number}`;
  const spots = table.info.bets.filter(({ name }) => !NOT_SPOTS.includes(name));
  const seatNow = () => table.state.round.seats.find((each) => each.seat === number);
  function choices(act) {
    const { phase } = table.state;
    const seat = seatNow();
    const final = ["paid", "rejected"].includes(seat?.prize);
    const stakes = seat?.bets.filter(({ source }) => !["fixed", "read"].includes(source));
    return [
      table.allows("enter_stake") &&
        !final &&
        group(
          "Enter a stake",
          stakes?.map((stake) => stakeButton(table, number, stake)),
        ),
      seat &&
        phase === "deciding" &&
        table.allows("declare") &&
        group(
          "Declare, where the sensors cannot tell",
          act("Plays", { do: "declare", seat: number, decision: "play" }),
          act("Folds", { do: "declare", seat: number, decision: "fold" }),
        ),
      takesHands(table) && handChoices(table, place, Boolean(seat?.hand)),
      seat &&
        phase === "settling" &&
        !isRetrofit(table) &&
        group("Check", act("Scan this hand", { do: "scan_hand", place })),
      group(
        "Supervisor",
        table.state.allowed.includes("rate_seat") &&
          button("Rate the player", () => openPlayer(table, number)),
        spotSwitch(table, place, "seat"),
        spots.map(({ name, title }) => spotSwitch(table, `${place}.${name}`, title)),
      ),
    ];
  }
  openChoices(table, `Seat ${number}`, choices, () => [seatNow(), table.state.closed_spots]);
}
