import { modeTags, showTrouble } from "../common/banner.js";
import { h, paint, subject } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { limits } from "../common/format.js";
import { Odometer } from "../common/odometer.js";
import { showPaytables } from "./paytables.js";
import { showStage } from "./stage.js";

const NOTE_MS = 9000;
const table = subject();
const odometer = new Odometer(document.getElementById("amount"));

function title(info) {
  const ante = info.bets.find((bet) => bet.name === "ante");
  const range = ante && limits(info, ante);
  return [
    h("h1.gilt", { class: info.title.length > 20 && "long" }, info.title),
    h(
      "p",
      h("span.clip", info.name),
      range && h("strong", `${ante.title} ${range}`),
      modeTags(info),
    ),
  ];
}

function showJackpot(feed, pool) {
  const meter = feed.get("meter", pool);
  const stale = Boolean(feed.trouble("pool", pool, meter));
  const panel = document.getElementById("jackpot");
  panel.hidden = !pool;
  panel.classList.toggle("stale", stale);
  paint("jackpot-name", meter?.name, () => meter?.name ?? "Progressive");
  const note = stale ? "Meter offline" : meter.pending.length > 0 && "A jackpot is being verified";
  paint("jackpot-note", note, () => note);
  if (meter) odometer.show(meter);
}

new Feed(`sign/${table}`, (feed) => {
  const info = feed.get("info", table);
  const state = feed.get("public", table);
  showTrouble(feed.trouble("table", table, info && state), "Display not live");
  if (!info || !state) return;
  const note = info.notes[Math.floor(performance.now() / NOTE_MS) % info.notes.length];
  paint("title", info, () => title(info));
  paint("note", note, () => note && h("p", note));
  showJackpot(feed, info.pool);
  showPaytables(info);
  showStage(info, state);
});
