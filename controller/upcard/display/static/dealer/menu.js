import { openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { deviceTitle } from "../common/format.js";
import { leave, screenLabel } from "../common/gate.js";
import { group, openChoices } from "./choices.js";
import { openTable, signIn } from "./keys.js";
import { openLimits } from "./limits.js";
import { closeUnless } from "./live.js";
import { checks } from "./recall.js";
import { handButton, isRetrofit, sensesAntes } from "./showing.js";

const SPOILERS = { "exposed-card": "A card was exposed", misdeal: "Misdeal" };
const DOUBLE_TOUCH_MS = 600;

/** As shipped these can only end in a void, so one stray touch must not make them. */
function confirmSpoiled(table, about) {
  const round = table.state.round.number;
  function choices(act) {
    const hold = act("Hold the round", { do: "call_floor", about });
    // It comes up under the finger, where the second half of a double touch would land.
    if (!hold.disabled) setTimeout(() => (hold.disabled = false), DOUBLE_TOUCH_MS);
    hold.disabled = true;
    return [
      h("p.note", "This cannot be taken back, and a supervisor may have to void the round."),
      group("Are you sure?", hold),
    ];
  }
  openChoices(table, SPOILERS[about], choices);
  closeUnless(() => table.state.round.number === round);
}

export function openCallFloor(table, title = "Call the floor") {
  function choices(act) {
    if (!table.allows("call_floor")) return h("p.note", "There is no round to hold.");
    const between = table.state.phase === "betting";
    const spoilers = Object.entries(between ? {} : SPOILERS);
    const dispute = `A player disputes the ${between ? "last round" : "round"}`;
    return [
      h("p.note", `The ${between ? "next lock" : "round"} is held until a supervisor rules.`),
      group(
        "What happened?",
        spoilers.map(([about, label]) => button(label, () => confirmSpoiled(table, about))),
        act(dispute, { do: "call_floor", about: "dispute" }),
      ),
    ];
  }
  openChoices(table, title, choices);
}

function devices({ devices }) {
  const item = (device) =>
    h(
      "li",
      { class: device.online ? "verified" : "mismatch" },
      h("b", `${device.online ? "✓" : "✕"} ${deviceTitle(device)}`),
      !device.online && " is offline",
    );
  return [h("h3", "Devices"), h("ul.grades", devices.map(item))];
}

function openLeave(table) {
  openSheet("Disconnect this screen", [
    h("p.note", "It will need a sign-in, or a new pairing code, before it shows the table again."),
    screenLabel(`dealer/${table.id}`),
    group(
      "",
      button("Disconnect", () => leave(`dealer/${table.id}`)),
    ),
  ]);
}

function dealersHand(table, act) {
  const scan = { do: "scan_hand", place: "dealer" };
  if (!isRetrofit(table)) return act("Scan the dealer's hand", scan);
  const label = table.state.round.dealer ? "Enter the dealer's hand again" : "Enter every hand";
  return sensesAntes(table) && handButton(table, label, "dealer");
}

export function openMenu(table) {
  const offer = (label, command, open) => button(label, open, { disabled: !table.allows(command) });
  const supervised = (label, action) =>
    offer(label, action.do, () => table.authorise(label, action));
  function choices(act) {
    const { state } = table;
    return [
      group(
        "Dealer",
        offer("Sign in", "sign_in", () => signIn(table)),
        state.dealer && act("Sign out", { do: "sign_out" }),
        state.phase === "settling" && dealersHand(table, act),
        state.phase === "settling" && isRetrofit(table) && act("Next round", { do: "next_round" }),
        button("Disconnect this screen", () => openLeave(table)),
      ),
      group(
        "Supervisor",
        state.phase === "closed"
          ? offer("Open the table", "open_table", () => openTable(table))
          : supervised("Close the table", { do: "close_table" }),
        // A void is a ruling, so it needs a hold.
        !["closed", "betting"].includes(state.phase) &&
          offer("Hold, to void", "call_floor", () => openCallFloor(table, "Hold, to void")),
        supervised("Change decks", { do: "change_decks" }),
        state.limits?.length > 0 && offer("Change limits", "set_limits", () => openLimits(table)),
        (state.by_hand || !isRetrofit(table)) &&
          supervised(state.by_hand ? "Stop dealing by hand" : "Deal by hand", {
            do: "deal_by_hand",
            on: !state.by_hand,
          }),
      ),
      state.checks.length > 0 && [h("h3", "This round's checks"), checks(state.checks)],
      devices(state),
    ];
  }
  const look = ({ dealer, by_hand, checks, devices }) => [dealer, by_hand, checks, devices];
  openChoices(table, "Menu", choices, () => look(table.state));
}
