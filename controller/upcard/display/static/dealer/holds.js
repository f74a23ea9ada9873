import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { words } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { closeUnless } from "./live.js";

const RULINGS = {
  void: ["Void the round", "Every wager goes back."],
  "play-as-dealt": ["Play as dealt", "The cards stay where they lie."],
  "bets-stand": ["Locked bets stand", "Put the felt back as it was."],
  "kill-hand": ["Kill the hand", "That seat loses its wagers."],
  "reinstate-hand": ["Reinstate the hand", "The fold is undone, and the Play counts."],
  "reduce-play": ["Reduce the Play", "The excess goes back."],
  "retire-deck": ["Retire the deck", "It cannot be dealt again."],
  resume: ["Resume", "Play goes on."],
};
// These holds offer Resume only in case a card or a count was entered wrongly.
const ON_AN_ENTRY = [
  "skipped-seat",
  "packet-to-empty-seat",
  "dealer-first",
  "counterclockwise-deal",
  "swapped-packets",
  "wrong-order",
  "wrong-sixth-card",
  "no-sixth-card",
  "unknown-sixth-card",
  "missing-card",
  "duplicate-card",
  "card-swap",
];
const ASKING_AGAIN = ["Resume", "A doubtful entry is asked for again."];
// Lost history is a hold for its first person, and a warning for its second.
const ACCEPTING = {
  hold: ["Accept the loss", "The base game goes on."],
  warn: ["Accept the loss", "The progressive and prizes go on."],
};
const REASONS = ["House procedure", "Seen at the table", "Confirmed by surveillance"];

/** Ask why, offering the usual reasons, and pass the answer on. */
export function openReason(title, usual, next) {
  const quick = h(
    ".choices",
    usual.map((reason) => button(reason, () => next(reason))),
  );
  const fields = [quick, field("Or type the reason", "reason", { maxlength: 300 })];
  const submit = ({ reason }) =>
    reason.trim() ? next(reason.trim()) : { ok: false, message: "A reason is needed." };
  openSheet(title, form({ fields, action: "Continue", submit }));
}

function wordsFor({ code, level }, ruling) {
  if (code === "history-lost") return ACCEPTING[level];
  if (ruling === "resume" && ON_AN_ENTRY.includes(code)) return ASKING_AGAIN;
  return RULINGS[ruling] ?? [words(ruling), ""];
}

function rulingButton(table, hold, ruling, isDefault) {
  const [title, effect] = wordsFor(hold, ruling);
  const among = hold.level === "hold" ? "holds" : "warnings";
  const stands = () => table.state[among].some(({ id }) => id === hold.id);
  function authorise(reason) {
    const note = `${effect} Reason: ${reason}`;
    table.authorise(title, { do: "rule", hold: hold.id, ruling, reason }, { note });
    closeUnless(stands);
  }
  function askWhy() {
    openReason(`${title}: why?`, REASONS, authorise);
    closeUnless(stands);
  }
  return button([h("span", title), h("small", effect)], askWhy, {
    class: isDefault && "primary",
    value: ruling,
  });
}

export function holdPanel(table, hold) {
  const offered = hold.all_rulings ?? hold.rulings;
  return h(
    "article.panel.hold",
    { "data-kind": "hold", "data-code": hold.code },
    h(
      ".what",
      h("h2", words(hold.code)),
      h("p.message", hold.message),
      hold.details.length > 0 && h("p.details", hold.details.join(" ")),
    ),
    h("h3", "Supervisor's ruling"),
    h(
      ".choices",
      offered.map((ruling, index) => rulingButton(table, hold, ruling, index === 0)),
    ),
  );
}
