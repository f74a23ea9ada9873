import { openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { timeOfDay } from "../common/format.js";
import { leave } from "../common/gate.js";
import { openTable, signIn } from "./keys.js";
import { checks } from "./recall.js";
import { group, openChoices } from "./seat.js";

const CALLS = {
  "exposed-card": "A card was exposed",
  misdeal: "Misdeal",
  dispute: "A player disputes the round",
};

export function openCallFloor(table) {
  openChoices(table, "Call the floor", (act) => [
    h("p.note", "The round is held until a supervisor rules."),
    group(
      "What happened?",
      Object.entries(CALLS).map(([about, label]) => act(label, { do: "call_floor", about })),
    ),
  ]);
}

function devices({ devices }) {
  const item = ({ name, online, why }) =>
    h(
      "li",
      { class: online ? "verified" : "mismatch" },
      h("b", `${online ? "✓" : "✕"} ${name}`),
      !online && ` ${why || "offline"}`,
    );
  return [h("h3", "Devices"), h("ul.grades", devices.map(item))];
}

export function openWarnings({ info, state }) {
  const item = ({ at_ms, message }) =>
    h("li", h("span.quiet", timeOfDay(info, at_ms)), ` ${message}`);
  openSheet("Warnings", [h("ul.log", state.warnings.map(item)), devices(state)]);
}

function openLeave(table) {
  openSheet("Disconnect this screen", [
    h("p.note", "It will need a sign-in, or a new pairing code, before it shows the table again."),
    group(
      "",
      button("Disconnect", () => leave(`dealer/${table.id}`)),
    ),
  ]);
}

export function openMenu(table) {
  const { state } = table;
  const supervised = (label, action) => button(label, () => table.authorise(label, action));
  openChoices(table, "Menu", (act) => [
    group(
      "Dealer",
      button("Sign in", () => signIn(table)),
      state.dealer && act("Sign out", { do: "sign_out" }),
      state.phase === "settling" &&
        act("Scan the dealer's hand", { do: "scan_hand", place: "dealer" }),
      button("Disconnect this screen", () => openLeave(table)),
    ),
    group(
      "Supervisor",
      state.phase === "closed"
        ? button("Open the table", () => openTable(table))
        : supervised("Close the table", { do: "close_table" }),
      supervised("Change decks", { do: "change_decks" }),
      supervised(state.by_hand ? "Stop dealing by hand" : "Deal by hand", {
        do: "deal_by_hand",
        on: !state.by_hand,
      }),
    ),
    state.checks.length > 0 && [h("h3", "This round's checks"), checks(state.checks)],
    devices(state),
  ]);
}
