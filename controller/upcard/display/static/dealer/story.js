// What was noted, ruled, entered and verified in a recalled round, in the order of its happening.

import { h } from "../common/dom.js";
import { betTitle, money, timeOfDay, words } from "../common/format.js";

const NOTES = { paid: "Slip", rejected: "Reason:" };

const ruled = ({ ruling, by, reason }) => [h("b", `${words(ruling)}, by ${by}: `), reason];

function prizeStep(info, { seat, title, step, by, cents, note }) {
  const sum = cents ? `, ${money(info, cents, { exact: true })}` : "";
  return [
    h("b", `Prize ${step}${by ? `, by ${by}` : ""}: `),
    `Seat ${seat}, ${title}${sum}.`,
    note && ` ${NOTES[step] ?? ""} ${note}`,
  ];
}

function stakeEntry(info, { seat, bets, cents, by }) {
  const titles = bets.map((bet) => betTitle(info, bet)).join(" and ");
  return [h("b", `Stake entered, by ${by}: `), `Seat ${seat}, ${titles} ${money(info, cents)}.`];
}

export function story(info, { deviations, rulings, prizes, stakes }) {
  const time = (at_ms) => h("time", at_ms > 0 && timeOfDay(info, at_ms));
  const line = ({ at_ms }, what, answers = []) => ({
    at_ms: at_ms || Infinity,
    parts: [time(at_ms), h("span", what), answers],
  });
  const answersTo = ({ id }) =>
    rulings
      .filter(({ hold }) => hold === id)
      .map((each) => [time(each.at_ms), h("span.ruling", ruled(each))]);
  const unprompted = rulings.filter(({ hold }) => deviations.every(({ id }) => id !== hold));
  const level = (each) => `${words(each.level)}${each.withdrawn ? ", withdrawn on retyping" : ""}: `;
  const lines = [
    ...deviations.map((each) => line(each, [h("b", level(each)), each.message], answersTo(each))),
    ...unprompted.map((each) => line(each, ruled(each))),
    ...stakes.map((each) => line(each, stakeEntry(info, each))),
    ...prizes.map((each) => line(each, prizeStep(info, each))),
  ];
  return lines
    .sort((a, b) => a.at_ms - b.at_ms)
    .map(({ parts }) => h("p.line", { "data-kind": "note" }, parts));
}
