// The steps of a jackpot or other large award.

import { form, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { field } from "../common/keyboard.js";
import { amount } from "./amount.js";
import { openReason } from "./holds.js";
import { closeUnless, live, liveList } from "./live.js";
import { openPicker } from "./picker.js";
import { isRetrofit } from "./showing.js";
import { openStake, stakeWords } from "./stakes.js";

const STEPS = {
  stake: "Enter the stake",
  verify: "Verify the hand",
  count: "Count the deck",
  "await-pool": "Wait for the pool",
  approve: "Approve",
};
const CHIP_STEPS = { ...STEPS, verify: "Confirm the seat" };
const APPROVING_IN_DOUBT = { paid: "Pay again", "may-be-paid": "Pay anyway" };
const REASONS = ["The cards do not match", "The bet was not valid", "Surveillance refused it"];
const CHIP_REASONS = ["That seat had no chip down", ...REASONS.slice(1)];

const stepsOf = ({ by_chip }) => (by_chip ? CHIP_STEPS : STEPS);

const asItStands = (table, prize) => table.state.prizes.find(({ id }) => id === prize.id);

/** What was typed is for this prize, at this step, and on this hand. */
function closeWithStep(table, prize) {
  const question = (each) => each && [each.step, each.place].join();
  closeUnless(() => question(asItStands(table, prize)) === question(prize));
}

function enterStake(table, prize) {
  openStake(table, prize.seat, { bet: prize.bet });
}

function confirmSeat(table, prize) {
  const { id, seat, round } = prize;
  const note = [
    award(table, prize, false),
    `I confirm that seat ${seat} had a progressive chip down in round ${round}, and whose it was.`,
  ];
  table.authorise(`Confirm seat ${seat}`, { do: "verify_prize", prize: id }, { note });
  closeWithStep(table, prize);
}

function verify(table, prize) {
  const whose = prize.place === "dealer" ? "the dealer's" : `seat ${prize.seat}'s`;
  const title = `Verify ${whose} hand`;
  function authorise(cards) {
    table.authorise(title, { do: "verify_prize", prize: prize.id, cards });
    closeWithStep(table, prize);
  }
  openPicker(
    `${title}: enter the ${prize.cards} cards on the felt`,
    prize.cards,
    authorise,
    button("Scan them instead", () => authorise([])),
  );
  closeWithStep(table, prize);
}

/** The stakes that the amount rests on. A typed one can be corrected while its round is open. */
function stakes(table, prize, correctable = true) {
  const open = prize.round === table.state.round.number && table.allows("enter_stake");
  function item(stake) {
    const face = stakeWords(table.info, stake);
    return correctable && open && stake.source === "entered"
      ? button([face, h("small", "Change")], () => openStake(table, prize.seat, stake))
      : h("span", face, stake.cents == null && ": not entered");
  }
  return prize.stakes.length > 0 && h(".stakes", prize.stakes.map(item));
}

function facts(prize) {
  const all = [
    prize.envy_only && "This hand earns envy for the other seats, and no prize of its own.",
    prize.by_chip && "The chip wins, whatever became of the hand. No cards are needed.",
    prize.verified_by && `Verified by ${prize.verified_by}.`,
    prize.reportable && "A tax form is needed.",
  ].filter(Boolean);
  return all.length > 0 && h("p.quiet", all.join(" "));
}

const sum = (info, { cents, envy_only }) =>
  cents != null && !envy_only && h("strong.sum", amount(info, cents, { exact: true }));

/** What is being signed for. */
function award(table, prize, correctable) {
  const draw = (now) =>
    now &&
    h(
      ".award",
      sum(table.info, now),
      h("b", now.title),
      now.warning && h("p.doubt", now.warning),
      stakes(table, now, correctable),
      facts(now),
    );
  return live(() => asItStands(table, prize), draw);
}

function approve(table, prize, typed = "") {
  const title = `Approve seat ${prize.seat}'s prize${prize.in_doubt === "paid" ? " AGAIN" : ""}`;
  const after_loss = prize.in_doubt ? "pay-anyway" : undefined;
  function submit({ slip }) {
    if (!slip.trim()) return { ok: false, message: "Enter the number on the payout slip." };
    const second = asItStands(table, prize).second_person && " Its verifier cannot approve it.";
    table.authorise(
      title,
      { do: "approve_prize", prize: prize.id, slip, after_loss },
      {
        note: [award(table, prize, false), `Slip ${slip.trim()}.`, second],
        extra: button("Back", () => approve(table, prize, slip)),
      },
    );
    return closeWithStep(table, prize);
  }
  const fields = [
    award(table, prize),
    field("Payout slip number", "slip", { keys: "numeric", maxlength: 64, value: typed }),
  ];
  openSheet(title, form({ fields, action: "Continue", submit }));
  closeWithStep(table, prize);
}

/** Only a record: nothing is handed over. The pool may know the slip. */
function closeAsPaid(table, prize) {
  const title = `Close seat ${prize.seat}'s prize as already paid`;
  function submit({ slip }) {
    if (!slip.trim()) return { ok: false, message: "Enter the number of the slip that paid it." };
    const action = { do: "approve_prize", prize: prize.id, slip, after_loss: "already-paid" };
    const note = `It was paid on slip ${slip.trim()}. Nothing more is handed over.`;
    table.authorise(title, action, { note });
    return closeWithStep(table, prize);
  }
  if (prize.first_slip) return submit({ slip: prize.first_slip.slice(0, 64) });
  const fields = [field("The slip that paid it", "slip", { keys: "numeric", maxlength: 64 })];
  openSheet(title, form({ fields, action: "Continue", submit }));
  return closeWithStep(table, prize);
}

function reject(table, prize) {
  const title = `Reject seat ${prize.seat}'s prize`;
  const isOpen = () => asItStands(table, prize);
  openReason(`${title}: why?`, prize.by_chip ? CHIP_REASONS : REASONS, (reason) => {
    const action = { do: "reject_prize", prize: prize.id, reason };
    table.authorise(title, action, { note: `Reason: ${reason}` });
    closeUnless(isOpen);
  });
  closeUnless(isOpen);
}

const ACTIONS = { stake: enterStake, verify, approve };
const CHIP_ACTIONS = { verify: confirmSeat, approve };

/** Under a shared cap, its amount also rests on the other winners' stakes. */
const awaitsOtherStakes = ({ step, stakes }) =>
  step === "stake" && stakes.length > 0 && stakes.every(({ cents }) => cents != null);

function progress(prize) {
  const { step, envy_only, count_due } = prize;
  const current = count_due ? "count" : step;
  // Most awards need no stake entered, and no word from the pool.
  const usual = envy_only ? ["verify"] : ["verify", "approve"];
  const steps = Object.keys(STEPS).filter((each) => [...usual, current].includes(each));
  const reached = steps.indexOf(current);
  const item = (title, index) =>
    h(
      "li",
      { class: index < reached ? "done" : index === reached && "now" },
      h("b", index < reached ? "✓" : index + 1),
      title,
    );
  return h("ol.progress", steps.map((each) => stepsOf(prize)[each]).map(item));
}

export function prizePanel(table, prize) {
  const { in_doubt, step, by_chip } = prize;
  const waits = awaitsOtherStakes(prize) || prize.count_due || in_doubt === "rejected";
  const act = !waits && (by_chip ? CHIP_ACTIONS : ACTIONS)[step];
  const label = (step === "approve" && APPROVING_IN_DOUBT[in_doubt]) || stepsOf(prize)[step];
  const closable = in_doubt in APPROVING_IN_DOUBT && prize.cents != null;
  const withdrawal = { do: "scan_hand", place: `seat${prize.seat}`, withdraw: true };
  const withdraw = () => table.authorise(`Withdraw seat ${prize.seat}'s hand`, withdrawal);
  const mayBeMiskeyed = isRetrofit(table) && !prize.verified_by && !by_chip;
  const earlier = prize.round !== table.state.round.number && `Round ${prize.round}. `;
  return h(
    "article.panel.prize",
    { "data-kind": "prize", "data-step": prize.step },
    h(
      ".what",
      h("h2", h("span", earlier, `Seat ${prize.seat}: ${prize.title}`), sum(table.info, prize)),
      progress(prize),
      h("p.message", { class: prize.warning && "doubt" }, prize.text),
      h(".basis", stakes(table, prize), facts(prize)),
    ),
    h(
      ".choices",
      closable &&
        button("Already paid", () => closeAsPaid(table, prize), {
          class: in_doubt === "paid" && "primary",
        }),
      act && button(label, () => act(table, prize), { class: !closable && "primary" }),
      mayBeMiskeyed && button("Wrong seat or card", withdraw),
      in_doubt !== "paid" && button("Reject", () => reject(table, prize)),
    ),
  );
}

export function openPrizes(table) {
  const look = () => [table.state.prizes, table.state.round.number, table.state.allowed];
  const draw = ([prizes]) => prizes.map((prize) => prizePanel(table, prize));
  openSheet("Open prizes", liveList(look, draw));
  closeUnless(() => table.state.prizes.length > 0);
}
