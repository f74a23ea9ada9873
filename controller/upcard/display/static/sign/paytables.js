import { h, paint } from "../common/dom.js";
import { limits, money } from "../common/format.js";

const JACKPOT_BETS = ["progressive", "envy"];
const METER_ROWS = 4; // In landscape, the meter takes this much of the right column.

/** A fixed award arrives as "1,000.00", and is shown in the table's currency and locale. */
const localised = (info, pays) =>
  /^[\d,]+\.\d\d$/.test(pays) ? money(info, Number(pays.replace(/\D/g, ""))) : pays;

function paytable(info, bet) {
  const line = ({ title, pays }) =>
    h("li.shrink", h("span", title), h("strong", localised(info, pays)));
  return h(
    "article",
    h("h3.shrink", h("span", bet.title), h("small", limits(info, bet))),
    h("ul", bet.lines.map(line)),
  );
}

const rows = (bets) => bets.reduce((sum, bet) => sum + bet.lines.length + 2, 0);

/** The progressive's tables go on the right, with the meter. The rest even up the columns. */
function columns(bets, meterRows) {
  const right = bets.filter((bet) => JACKPOT_BETS.includes(bet.name));
  const left = bets.filter((bet) => !right.includes(bet));
  for (const bet of left.toSorted((a, b) => a.lines.length - b.lines.length)) {
    if (meterRows + rows([...right, bet]) < rows(left))
      right.push(...left.splice(left.indexOf(bet), 1));
  }
  return [left, right];
}

export function showPaytables(info) {
  const meterRows = info.pool && innerWidth > innerHeight ? METER_ROWS : 0;
  const [left, right] = columns(
    info.bets.filter((bet) => bet.lines.length),
    meterRows,
  );
  for (const [id, bets] of Object.entries({ left, right })) {
    paint(id, [info, meterRows], () => {
      document.getElementById(id).style.setProperty("--rows", rows(bets));
      return bets.map((bet) => paytable(info, bet));
    });
  }
}
