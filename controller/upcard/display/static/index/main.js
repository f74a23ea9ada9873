import { modeTags, showTrouble } from "../common/banner.js";
import { h, paint } from "../common/dom.js";
import { Feed } from "../common/feed.js";

const link = (href, text) => h("a", { href }, text);
const row = (name, detail, source, ...links) =>
  h("li", h("div", h("h2", name), h("p.quiet", detail)), modeTags(source), links);

new Feed("index", (feed) => {
  const tables = feed.ids("info").map((id) => [id, feed.get("info", id)]);
  const pools = feed
    .ids("meter")
    .map((id) => [id, { ...feed.get("meter", id), cents: 0, seq: 0, at_ms: 0 }]);
  showTrouble(feed.linkTrouble());
  paint("pages", [tables, pools], () => [
    tables.map(([id, info]) =>
      row(
        info.name,
        info.title,
        info,
        link(`/sign/${id}`, "Sign"),
        link(`/dealer/${id}`, "Dealer terminal"),
      ),
    ),
    pools.map(([id, meter]) =>
      row(meter.name, "Progressive pool", meter, link(`/meter/${id}`, "Meter")),
    ),
    row(
      "Pit",
      tables.length ? "Every table, worst first" : "No table has been heard from yet",
      null,
      link("/pit", "Open"),
    ),
  ]);
});
