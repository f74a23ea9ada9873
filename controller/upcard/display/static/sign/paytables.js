import { h, paint } from "../common/dom.js";
import { limits } from "../common/format.js";

const JACKPOT_BETS = ["progressive", "envy"];

function paytable(info, bet) {
  const line = ({ title, pays }) => h("li", h("span", title), h("strong", pays));
  return h("article", h("h3", h("span", bet.title), h("small", limits(info, bet))), h("ul", bet.lines.map(line)));
}

const rows = (bets) => bets.reduce((sum, bet) => sum + bet.lines.length + 2, 0);

/** The progressive's tables go under its meter. Without one, the rest are shared out evenly. */
function columns(bets) {
  const jackpot = bets.filter((bet) => JACKPOT_BETS.includes(bet.name));
  if (jackpot.length) return [bets.filter((bet) => !jackpot.includes(bet)), jackpot];
  const half = Math.ceil(bets.length / 2);
  return [bets.slice(0, half), bets.slice(half)];
}

export function showPaytables(info) {
  const [left, right] = columns(info.bets.filter((bet) => bet.lines.length));
  for (const [id, bets] of Object.entries({ left, right })) {
    paint(id, info, () => {
      document.getElementById(id).style.setProperty("--rows", rows(bets));
      return bets.map((bet) => paytable(info, bet));
    });
  }
}
