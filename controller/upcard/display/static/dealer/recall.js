import { card, hand } from "../common/cards.js";
import { openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { betTitle, timeOfDay, words } from "../common/format.js";
import { live, liveList, refreshSheets } from "./live.js";
import { dealersHand, resultRows, roundRemarks } from "./results.js";
import { story } from "./story.js";

export function checks(graded) {
  return h(
    "ul.grades",
    { "data-kind": "note" },
    graded.map(({ check, grade }) => h("li", { class: grade }, `${words(check)}: `, h("b", grade))),
  );
}

function summary(info, { round, showdown, dealer, closed_ms }) {
  const { dealer: shown, up_card } = showdown ?? round;
  const times = [round.locked_ms, closed_ms].filter(Boolean).map((ms) => timeOfDay(info, ms));
  const cards = shown ? hand(shown, { small: true }) : up_card && card(up_card, { small: true });
  return h(
    ".summary",
    h(
      "p",
      h("b", `Round ${round.number}`, round.void && ": void"),
      `, ${[...new Set(times)].join(" to ")}, dealt by ${dealer}`,
    ),
    shown && h("b", dealersHand(shown)),
    cards,
  );
}

function account(info, recalled) {
  const { round, moves, showdown } = recalled;
  const closed = round.closed_spots.map((spot) => {
    const [place, bet] = spot.split(".");
    return bet ? `${words(place)}'s ${betTitle(info, bet)}` : words(place);
  });
  return [
    roundRemarks(info, round),
    closed.length > 0 && h("p.remark", { "data-kind": "note" }, `Closed: ${closed.join(", ")}.`),
    resultRows(info, round, moves, { showdown }),
    story(info, recalled),
    recalled.checks.length > 0 && checks(recalled.checks),
  ];
}

function mark({ round, prizes, deviations }) {
  if (round.void) return "void";
  return prizes.length > 0 ? "prize" : deviations.length > 0 && "noted";
}

export function openRecall(table) {
  if (table.recall.length === 0)
    return openSheet("Recall", h("p.note", "No round has closed yet."));
  let chosen = table.recall[0];
  // A round that is being read stays, even once it has dropped off the end of the list.
  const current = () =>
    (chosen = table.recall.find(({ round }) => round.number === chosen.round.number) ?? chosen);
  function choose(recalled) {
    chosen = recalled;
    refreshSheets();
  }
  const tab = (recalled) =>
    button([recalled.round.number, h("small", mark(recalled))], () => choose(recalled), {
      "aria-pressed": String(recalled.round.number === chosen.round.number),
    });
  const tabs = live(
    () => [table.recall, chosen.round.number],
    ([rounds]) => h("nav.rounds", rounds.map(tab)),
  );
  const head = live(current, (recalled) => summary(table.info, recalled));
  const body = liveList(
    current,
    (recalled) => account(table.info, recalled),
    () => chosen.round.number,
  );
  return openSheet("Recall", h(".recall", tabs, h(".story", head, body)));
}
