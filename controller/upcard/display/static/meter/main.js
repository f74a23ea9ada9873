import { modeTags, showTrouble } from "../common/banner.js";
import { h, paint, subject } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { day, money, words } from "../common/format.js";
import { Odometer } from "../common/odometer.js";
import { Celebrations } from "./celebrations.js";

const HITS_SHOWN = 4;
const pool = subject();
const odometer = new Odometer(document.getElementById("amount"));
const celebrations = new Celebrations();

const amount = (meter, hit) => money(meter, hit.cents, { exact: true });

function recent(meter) {
  const item = (hit) =>
    h(
      "li",
      h("strong", amount(meter, hit)),
      h("span.clip", words(hit.line)),
      h("small.clip", hit.table_name),
      h("small", day(meter, hit.at_ms)),
    );
  return (
    meter.hits.length > 0 && [
      h("h2", "Recent winners"),
      h("ol", meter.hits.slice(0, HITS_SHOWN).map(item)),
    ]
  );
}

function pending(meter) {
  const tables = [...new Set(meter.pending.map((hit) => hit.table_name))];
  return tables.length > 0 && `A jackpot is being verified at ${tables.join(" and ")}`;
}

function celebration(meter, hit) {
  return [
    h(".rays"),
    h("h2.gilt", "Jackpot"),
    h("p.line", words(hit.line)),
    h("p.won", amount(meter, hit)),
    h("p.where", hit.table_name),
    h("p", modeTags(meter)),
  ];
}

new Feed(`meter/${pool}`, (feed) => {
  const meter = feed.get("meter", pool);
  const trouble = feed.trouble("pool", pool, meter);
  showTrouble(trouble, "Meter not live");
  if (!meter) return;
  if (!trouble) celebrations.notice(meter.hits, feed.clock("pool", pool));
  const hit = celebrations.current();
  odometer.show(meter);
  paint("title", [meter.name, meter.simulated], () => [
    h("h1.gilt", { class: meter.name.length > 22 && "long" }, meter.name),
    h("p", "Progressive jackpot", modeTags(meter)),
  ]);
  paint("pending", meter.pending, () => pending(meter));
  paint("hits", meter.hits, () => recent(meter));
  paint("celebration", hit, () => hit && celebration(meter, hit));
});
