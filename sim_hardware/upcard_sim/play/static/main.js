import { showTrouble } from "/static/common/banner.js";
import { h, paint } from "/static/common/dom.js";
import { Feed } from "/static/common/feed.js";
import { showFelt } from "./felt.js";
import { player } from "./moves.js";
import { pages } from "./pages.js";
import { rail, showRail } from "./rail.js";

const HINTS = {
  closed: "Show a supervisor's badge to open the table.",
  betting: "Pick a chip and click the spots, then press LOCK.",
  dealing: "Click a card spot to deal to it. Then unload the stub, and do as the terminal says.",
  deciding: "Play or fold each seat, then press REVEAL.",
  settling: "Pay as the terminal says, then clear the table.",
};

function hint({ phase, held, chips, cards, lit }) {
  if (lit.includes("hold"))
    return "Play is held. Do as the terminal says, with a supervisor's id and PIN from below.";
  if (held.length)
    return "Click a card spot to put the packet down, or one card to make it the sixth.";
  if (phase === "betting" && Object.keys(cards).length)
    return "Clear the table before the next round.";
  // Chips that were never racked must not hide the rest of the deal.
  const beforeDeal = phase === "dealing" && !Object.keys(cards).length;
  return beforeDeal && Object.keys(chips).some((spot) => spot.endsWith(".progressive"))
    ? "Rack the progressive chips by clicking them, then click a card spot to deal to it."
    : HINTS[phase];
}

new Feed("felt", (feed) => {
  const table = feed.get("furniture", "");
  const felt = feed.get("felt", "");
  showTrouble(feed.linkTrouble() && "The simulator is not running", "Felt not live");
  if (!felt) return;
  paint("hint", [player.problem, hint(felt)], () =>
    player.problem ? h("span.problem", player.problem) : hint(felt),
  );
  paint("pages", table, () => pages(table));
  paint("rail", table, () => rail(table));
  showRail(felt);
  showFelt(table, felt, document.getElementById("x-ray").checked);
});
