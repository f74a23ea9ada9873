// The tools under the felt.

import { button, h, paint } from "/static/common/dom.js";
import { words } from "/static/common/format.js";
import { CHIPS, chip } from "./felt.js";
import { move, mover, player } from "./moves.js";

const group = (title, ...tools) => h(".group", h("h2", title), h(".row", tools));

function chipTray(table) {
  const values = [...CHIPS, 0];
  const buttons = values.map((cents) =>
    button(cents ? chip(table, cents) : "Take", () => pick(cents), { class: "tray" }),
  );
  function pick(cents) {
    player.chip = cents;
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", values[index] === cents));
  }
  pick(player.chip);
  return buttons;
}

function forceForm(table) {
  const places = [
    ...Array.from({ length: table.seats }, (_, index) => `seat${index + 1}`),
    "dealer",
  ];
  const place = h(
    "select",
    { "aria-label": "Whose hand" },
    places.map((value) => h("option", { value }, words(value))),
  );
  const hand = h("input", {
    "aria-label": "Hand to force",
    list: "hands",
    maxlength: 60,
    placeholder: `${table.best_hand}, or As Kd 10h`,
  });
  function submit(event) {
    event.preventDefault();
    move({ do: "force", place: place.value, hand: hand.value });
    hand.value = "";
  }
  const names = h(
    "datalist",
    { id: "hands" },
    table.hand_names.map((name) => h("option", words(name))),
  );
  return h("form.row", { onsubmit: submit }, place, hand, names, h("button", "Force"));
}

export function rail(table) {
  const key = (name) => mover(name.toUpperCase(), { do: "press", key: name }, { class: "key" });
  const badge = ({ id, name, pin }) =>
    mover([name, h("small", `id ${id}, PIN ${pin}`)], { do: "show_badge", staff: id });
  return [
    group("Chips", chipTray(table)),
    group("Keypad", key("lock"), key("reveal"), key("void"), key("enter")),
    group(
      "Shortcuts",
      mover("Bet three seats", { do: "seat_players" }),
      mover("Deal for me", { do: "deal_for_me" }),
      mover("Clear the table", { do: "clear" }),
    ),
    group("Show a badge", table.staff.map(badge)),
    group("Force a hand in the next deal", forceForm(table), h(".row", { id: "forced" })),
    group("Pull a plug", h(".row", { id: "plugs" })),
  ];
}

export function showRail({ forced, plugs }) {
  const wish = ([place, hand]) =>
    mover(
      `${words(place)}: ${hand.replaceAll("-", " ")} ✕`,
      { do: "force", place, hand: "" },
      { class: "wish" },
    );
  const plug = ([name, plugged]) =>
    mover(
      name,
      { do: "plug", name, plugged: !plugged },
      { class: "plug", role: "switch", "aria-checked": String(plugged) },
    );
  paint("forced", forced, () => Object.entries(forced).map(wish));
  paint("plugs", plugs, () => Object.entries(plugs).map(plug));
}
