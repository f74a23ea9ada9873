import { modeTags, showTrouble } from "../common/banner.js";
import { card, hand } from "../common/cards.js";
import { button, h, paint, subject } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { plural } from "../common/format.js";
import { admit } from "../common/gate.js";
import { showKeys } from "./keys.js";
import { refreshSheets } from "./live.js";
import { openCallFloor, openMenu } from "./menu.js";
import { openPrizes } from "./prizes.js";
import { openRecall } from "./recall.js";
import { dealersHand } from "./results.js";
import { Table } from "./table.js";
import { guardDoubleTaps } from "./taps.js";
import { openWarnings, warningsOf } from "./warnings.js";
import { holdingPrizes, showWork } from "./work.js";

// These steps have a panel of their own, which gives the detail.
const HEADLINES = { hold: "Stop. Call the floor.", prize: "Prize. Call the floor." };
const LONG_NAMES = 36; // Characters of the table's and the dealer's that the bar holds on one line.

const table = new Table(subject());

function bar({ info, state }) {
  const dealer = state.dealer ?? "Nobody signed in";
  const size = { class: info.name.length + dealer.length > LONG_NAMES && "long" };
  return [
    h("strong", size, info.name),
    h("span.round", `Round ${state.round.number}`),
    h("span.quiet.who", size, dealer),
    state.by_hand && h("span.tag.warn", "By hand"),
    modeTags(info),
    button("Recall", () => openRecall(table)),
    button("Call floor", () => openCallFloor(table)),
    button("Menu", () => openMenu(table)),
  ];
}

function dealersCards({ dealer, up_card }) {
  if (dealer) return h(".dealer", hand(dealer, { small: true }), h("span", dealersHand(dealer)));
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

/** Prizes that wait while play goes on, the last refusal, and the newest warning. */
function messages(prizes, urgent, warnings) {
  const line = (heading, text, open) =>
    button([h("b", heading), h("span", text)], open, { class: "warning" });
  const counted = (things, noun, one) => (things.length > 1 ? plural(things.length, noun) : one);
  // Beside a refusal, which must be read first, the others give only their count.
  return [
    prizes.length > 0 &&
      line(counted(prizes, "prize", "Prize"), !urgent && prizes[0].text, () => openPrizes(table)),
    urgent && h("p.notice", urgent),
    warnings.length > 0 &&
      line(counted(warnings, "warning", "Warning"), !urgent && warnings[0].message, () =>
        openWarnings(table),
      ),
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
  const holding = holdingPrizes(state);
  const news = [
    state.prizes.filter((prize) => !holding.includes(prize)),
    refusal ?? state.notice ?? state.fault,
    warningsOf(state),
  ];
  paint("messages", news, () => messages(...news));
  showKeys(table);
  showWork(table);
  refreshSheets();
}

guardDoubleTaps();
new Feed(`dealer/${table.id}`, render, () =>
  admit(`dealer/${table.id}`, `Sign in to the terminal of ${table.id}`),
);
