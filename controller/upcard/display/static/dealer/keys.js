// The foot of the screen: LOCK, REVEAL, and the one other key that the step may need.

import { form, openSheet } from "../common/dialog.js";
import { button, h, paint } from "../common/dom.js";
import { field } from "../common/keyboard.js";
import { openPicker } from "./picker.js";

export const signIn = (table) =>
  table.authorise(
    "Dealer's sign-in",
    { do: "sign_in" },
    "You take over as this table's dealer.",
    "Sign in",
  );

export const openTable = (table) => table.authorise("Open the table", { do: "open_table" });

function countStub(table) {
  const fields = field("Cards in the stub", "count", { keys: "numeric", maxlength: 3 });
  const submit = ({ count }) =>
    /^\d+$/.test(count.trim())
      ? table.send({ do: "count_stub", count: Number(count) })
      : { ok: false, message: "Enter the number of cards, in digits." };
  openSheet("Count the stub", form({ fields, action: "Enter", submit }));
}

function keyInstead(table) {
  const { text, cards } = table.state.step;
  openPicker(text, cards, (keyed) => table.send({ do: "key_cards", cards: keyed }));
}

const FOR_STEP = {
  "open-table": ["Open table", openTable, "primary"],
  "sign-in": ["Sign in", signIn, "primary"],
  "count-stub": ["Enter count", countStub, "primary"],
  "scan-cards": ["Key in instead", keyInstead],
  pay: ["Next round", (table) => table.press({ do: "next_round" })],
};

function chips(progressive) {
  if (!progressive) return h(".chips");
  const { open, why, chips: count, refused } = progressive;
  const back = refused.length > 0 && `Return the chip: seat ${refused.join(", ")}`;
  const closed = !open && (why || "The progressive is closed.");
  const label = count === 1 ? "progressive chip" : "progressive chips";
  return h(
    ".chips",
    h("b", count),
    h("div", h("span", label), (back || closed) && h("small", back || closed)),
  );
}

export function showKeys(table) {
  const { phase, step, progressive } = table.state;
  const key = (name, phases) =>
    button(name.toUpperCase(), () => table.press({ do: name }), {
      class: ["key", step.code === name && "primary"],
      disabled: !phases.includes(phase) || ["hold", "prize"].includes(step.code),
    });
  const [label, act, look] = FOR_STEP[step.code] ?? [];
  paint("keys", [phase, step.code, progressive], () => [
    chips(progressive),
    label && button(label, () => act(table), { class: ["other", look] }),
    key("lock", ["betting", "settling"]),
    key("reveal", ["deciding"]),
  ]);
}
