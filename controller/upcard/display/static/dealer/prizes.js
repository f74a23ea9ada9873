// The steps of a jackpot or other large award.

import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { money } from "../common/format.js";
import { field } from "../common/keyboard.js";
import { openReason } from "./holds.js";
import { openPicker } from "./picker.js";
import { openStake } from "./seat.js";

const HAND = 5;
const STEPS = {
  stake: "Enter the stake",
  verify: "Verify the hand",
  "await-pool": "Wait for the pool",
  approve: "Approve",
};
const REASONS = ["The cards do not match", "The bet was not valid", "Surveillance refused it"];

function verify(table, prize) {
  const title = `Verify seat ${prize.seat}'s hand`;
  const authorise = (cards) =>
    table.authorise(title, { do: "verify_prize", prize: prize.id, cards });
  openPicker(
    `${title}: enter the five cards on the felt`,
    HAND,
    authorise,
    button("Scan them instead", () => authorise([])),
  );
}

function approve(table, prize) {
  const who = prize.second_person
    ? "Someone other than its verifier must approve this award."
    : undefined;
  const submit = ({ slip }) =>
    slip.trim()
      ? table.authorise(
          `Approve seat ${prize.seat}'s award`,
          { do: "approve_prize", prize: prize.id, slip },
          who,
        )
      : { ok: false, message: "Enter the number on the payout slip." };
  const fields = field("Payout slip number", "slip", { keys: "numeric", maxlength: 64 });
  openSheet(`Approve seat ${prize.seat}'s award`, form({ fields, action: "Continue", submit }));
}

function reject(table, prize) {
  const title = `Reject seat ${prize.seat}'s award`;
  openReason(`${title}: why?`, REASONS, (reason) =>
    table.authorise(title, { do: "reject_prize", prize: prize.id, reason }),
  );
}

const ACTIONS = {
  stake: ["Enter the stake", (table, prize) => openStake(table, prize.seat, prize.bet)],
  verify: ["Verify the hand", verify],
  approve: ["Approve", approve],
};

function progress(current) {
  // Most awards need no stake entered, and no word from the pool.
  const steps = Object.keys(STEPS).filter((step) => ["verify", "approve", current].includes(step));
  const reached = steps.indexOf(current);
  const item = (title, index) =>
    h(
      "li",
      { class: index < reached ? "done" : index === reached && "now" },
      h("b", index < reached ? "✓" : index + 1),
      title,
    );
  return h("ol.progress", steps.map((step) => STEPS[step]).map(item));
}

export function prizePanel(table, prize) {
  const [label, act] = ACTIONS[prize.step] ?? [];
  const facts = [
    prize.verified_by && `Verified by ${prize.verified_by}.`,
    prize.reportable && "A tax form is needed.",
  ];
  return h(
    "article.panel.prize",
    { "data-step": prize.step },
    h(
      "h2",
      h("span", `Seat ${prize.seat}: ${prize.title}`),
      prize.cents != null && h("strong", money(table.info, prize.cents, { exact: true })),
    ),
    progress(prize.step),
    h("p.message", prize.text),
    h("p.quiet", facts.filter(Boolean).join(" ")),
    h(
      ".choices",
      label && button(label, () => act(table, prize), { class: "primary" }),
      button("Reject", () => reject(table, prize)),
    ),
  );
}
