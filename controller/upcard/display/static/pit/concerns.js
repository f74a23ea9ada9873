// What needs a supervisor at one table, and which table needs one most.

import { words } from "../common/format.js";

const WORST_FIRST = ["offline", "fault", "hold", "prize", "device", "warning"];
// The dealer's part of a message. Whoever reads this page is the floor.
const TO_THE_DEALER = / (Call|Tell) the floor\.$/;

export function concerns(state, trouble, clockMs) {
  if (trouble) return [{ kind: "offline", label: "Offline", text: `${trouble}.` }];
  const deviation =
    (kind, label) =>
    ({ message, at_ms }) => {
      const text = message.replace(TO_THE_DEALER, "");
      return { kind, label, text, minutes: Math.floor((clockMs - at_ms) / 60_000) };
    };
  const warning = (text) => ({ kind: "warning", label: "Warning", text });
  const down = state.devices.filter((device) => !device.online);
  return [
    state.fault && { kind: "fault", label: "Fault", text: state.fault },
    ...state.holds.map(deviation("hold", "Hold")),
    ...state.prizes.map(({ seat, title, text }) => ({
      kind: "prize",
      label: "Prize",
      text: `Seat ${seat}, ${title}. ${text}`,
    })),
    ...down.map(({ name, why }) => ({
      kind: "device",
      label: "Device",
      text: `${name}: ${why || "offline"}`,
    })),
    ...state.warnings.map(deviation("warning", "Warning")),
    state.by_hand && warning("Dealing by hand: rounds are unverified."),
    state.closed_spots.length > 0 &&
      warning(`Closed: ${state.closed_spots.map(words).join(", ")}.`),
  ].filter(Boolean);
}

function severity({ found, state }) {
  if (found.length) return WORST_FIRST.indexOf(found[0].kind);
  return WORST_FIRST.length + (state.phase === "closed" ? 1 : 0);
}

const waited = ({ found }) => found[0]?.minutes ?? 0;

export const worstFirst = (a, b) => severity(a) - severity(b) || waited(b) - waited(a);
