import { modeTags, showTrouble } from "../common/banner.js";
import { Celebrations } from "../common/celebrations.js";
import { h, paint, subject } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { day, money, words } from "../common/format.js";
import { Odometer } from "../common/odometer.js";
import { keepTextInBoxes } from "../common/shrink.js";

const HITS_SHOWN = 4;
const TABLES_NAMED = 2;
const pool = subject();
const odometer = new Odometer(document.getElementById("amount"));
const celebrations = new Celebrations();

const amount = (meter, hit) => money(meter, hit.cents, { exact: true });

function recent(meter) {
  const item = (hit) =>
    h(
      "li",
      h("strong.shrink", amount(meter, hit)),
      h("span.shrink", words(hit.line)),
      h("small.shrink", hit.table_name),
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
  const where = tables.length > TABLES_NAMED ? `${tables.length} tables` : tables.join(" and ");
  return tables.length > 0 && `A jackpot is being verified at ${where}`;
}

function celebration(meter, hit) {
  return [
    h(".rays"),
    h("h2.gilt", "Jackpot"),
    h("p.line.shrink", words(hit.line)),
    h("p.won.shrink", amount(meter, hit)),
    h("p.where.shrink", hit.table_name),
    h("p", modeTags(meter)),
  ];
}

keepTextInBoxes();
new Feed(`meter/${pool}`, (feed) => {
  const meter = feed.get("meter", pool);
  const trouble = feed.trouble("pool", pool, meter);
  showTrouble(trouble, "Meter not live");
  if (!meter) return;
  if (!trouble) celebrations.notice(meter.hits, feed.clock("pool", pool));
  const hit = celebrations.current();
  odometer.show(meter);
  paint("title", [meter.name, meter.simulated], () => [
    h("h1.shrink", h("span.gilt", meter.name)),
    h("p", "Progressive jackpot", modeTags(meter)),
  ]);
  paint("pending", meter.pending, () => pending(meter));
  paint("hits", meter.hits, () => recent(meter));
  paint("celebration", hit, () => hit && celebration(meter, hit));
});
