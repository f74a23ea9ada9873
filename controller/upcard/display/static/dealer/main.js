import { modeTags, showTrouble } from "../common/banner.js";
import { card, hand } from "../common/cards.js";
import { openSheet } from "../common/dialog.js";
import { button, h, paint, subject } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { plural } from "../common/format.js";
import { admit } from "../common/gate.js";
import { holdPanel } from "./holds.js";
import { showKeys } from "./keys.js";
import { openCallFloor, openMenu, openWarnings } from "./menu.js";
import { cardPicker } from "./picker.js";
import { prizePanel } from "./prizes.js";
import { openRecall } from "./recall.js";
import { results } from "./results.js";
import { openSeat } from "./seat.js";
import { seats } from "./seats.js";
import { Table } from "./table.js";

// These steps have a panel of their own, which gives the detail.
const HEADLINES = { hold: "Stop. Call the floor.", prize: "Prize. Call the floor." };

const table = new Table(subject());

function bar({ info, state }) {
  return [
    h("strong.clip", info.name),
    h("span.round", `Round ${state.round.number}`),
    h("span.clip.quiet.who", state.dealer ?? "Nobody signed in"),
    state.by_hand && h("span.tag.warn", "By hand"),
    modeTags(info),
    button("Recall", () => openRecall(table)),
    button("Call floor", () => openCallFloor(table)),
    button("Menu", () => openMenu(table)),
  ];
}

function dealersCards({ dealer, up_card }) {
  if (dealer?.cards.length) {
    const verdict = dealer.qualifies === false ? ", does not qualify" : "";
    return h(
      ".dealer",
      hand(dealer, { small: true }),
      h("span", `Dealer: ${dealer.title}${verdict}`),
    );
  }
  return up_card && h(".dealer", card(up_card, { small: true }), h("span", "Up card"));
}

function step({ step: { code, text: detail }, round }) {
  const text = HEADLINES[code] ?? detail;
  document.getElementById("step").dataset.code = code;
  return [
    h("h1", { class: text.length > 64 ? "longest" : text.length > 30 && "long" }, text),
    dealersCards(round),
  ];
}

/** What fills the middle of the screen: the data that it depends on, and how to draw it. */
function work({ info, state }) {
  const { holds, prizes, step, round, phase } = state;
  if (holds.length) return [holds, () => holds.map((hold) => holdPanel(table, hold))];
  if (prizes.length && step.code === "prize")
    return [prizes, () => prizes.map((prize) => prizePanel(table, prize))];
  if (step.code === "key-cards") {
    return [
      [step, round.number],
      () => cardPicker(step.cards, (cards) => table.press({ do: "key_cards", cards })),
    ];
  }
  if (round.void || round.seats.some((seat) => seat.outcome)) {
    return [[info, round], () => results(info, round, (seat) => openSeat(table, seat))];
  }
  return [
    [info, round, phase, step.place, state.closed_spots, state.blind_seats, state.progressive],
    () => seats(table),
  ];
}

function messages(state, refusal) {
  const down = state.devices
    .filter((device) => !device.online)
    .map(({ name }) => `${name} is offline.`);
  const warnings = [...down, ...state.warnings.map((warning) => warning.message).reverse()];
  const urgent = refusal ?? state.notice ?? state.fault;
  const count = warnings.length > 1 ? plural(warnings.length, "warning") : "Warning";
  const openPrize = (prize) =>
    openSheet(`Prize from round ${prize.round}`, prizePanel(table, prize));
  const unpaid = (prize) =>
    button([h("b", "Prize"), h("span.clip", prize.text)], () => openPrize(prize), {
      class: "warning",
    });
  return [
    state.step.code !== "prize" && state.prizes.map(unpaid),
    urgent && h("p.notice", urgent),
    warnings.length > 0 &&
      button([h("b", count), h("span.clip", warnings[0])], () => openWarnings(table), {
        class: "warning",
      }),
  ];
}

function render(feed) {
  table.follow(feed);
  showTrouble(table.trouble, "Terminal not live");
  document.querySelector("main").inert = Boolean(table.trouble);
  const { info, state, refusal } = table;
  if (!info || !state) return;
  paint("bar", [info, state.round.number, state.dealer, state.by_hand], () => bar(table));
  paint("step", [state.step, state.round.dealer, state.round.up_card], () => step(state));
  paint("work", ...work(table));
  paint(
    "messages",
    [
      refusal,
      state.notice,
      state.fault,
      state.warnings,
      state.devices,
      state.prizes,
      state.step.code,
    ],
    () => messages(state, refusal),
  );
  showKeys(table);
}

new Feed(`dealer/${table.id}`, render, () =>
  admit(`dealer/${table.id}`, `Sign in to the terminal of ${table.id}`),
);
