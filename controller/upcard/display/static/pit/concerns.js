// What needs a supervisor at one table, and which table needs one most.

import { deviceTitle, plural, words } from "../common/format.js";

const WORST_FIRST = ["offline", "fault", "hold", "prize", "device", "warning"];
// The dealer's part of a message. Whoever reads this page is the floor.
const TO_THE_DEALER = / (Call|Tell) the floor\.$/;

export function concerns(state, trouble, clockMs, clockFault) {
  if (trouble) return [{ kind: "offline", label: "Offline", text: `${trouble}.` }];
  const deviation =
    (kind, label) =>
    ({ code, message, details, at_ms }) => {
      // The floor has to find out what was lost before it walks over.
      const more = code === "history-lost" ? details : [];
      const text = [message.replace(TO_THE_DEALER, ""), ...more].join(" ");
      return { kind, label, text, minutes: Math.floor((clockMs - at_ms) / 60_000) };
    };
  const warning = (text) => ({ kind: "warning", label: "Warning", text });
  const down = state.devices.filter((device) => !device.online);
  // A device that is down has a line of its own.
  const warnings = state.warnings.filter(({ code }) => code !== "device-fault" || !down.length);
  const isOpen = state.phase !== "closed";
  return [
    state.fault && { kind: "fault", label: "Fault", text: state.fault },
    ...state.holds.map(deviation("hold", "Hold")),
    ...state.prizes.map(({ seat, title, text }) => ({
      kind: "prize",
      label: "Prize",
      text: `Seat ${seat}, ${title}. ${text}`,
    })),
    ...down.map((device) => ({
      kind: "device",
      label: "Device",
      text: `${deviceTitle(device)} is offline. ${device.why}`,
    })),
    ...warnings.map(deviation("warning", "Warning")),
    clockFault && warning(`The clock ${clockFault}. Call a technician.`),
    isOpen && !state.dealer && warning("No dealer is signed in."),
    isOpen && !state.by_hand && state.progressive?.open === false && warning(state.progressive.why),
    state.by_hand && warning("Dealing by hand: rounds are unverified."),
    state.closed_spots.length > 0 &&
      warning(`Closed: ${state.closed_spots.map(words).join(", ")}.`),
  ].filter(Boolean);
}

/** All is said to be well only if the pools are too. */
export function summary(tables, pools) {
  const needy = tables.filter(({ found }) => found.length).length;
  const offline = pools.filter(({ trouble }) => trouble).length;
  const alarms = pools.reduce((sum, { meter }) => sum + (meter?.alarms ?? 0), 0);
  const clocks = pools.filter(({ clockFault }) => clockFault).length;
  return [
    plural(tables.length, "table"),
    (needy || !(offline || alarms || clocks)) && `${needy || "none"} needing attention`,
    offline && `${plural(offline, "pool")} offline`,
    alarms && plural(alarms, "pool alarm"),
    clocks && `${plural(clocks, "pool clock")} to check`,
  ]
    .filter(Boolean)
    .join(", ");
}

function severity({ found, state }) {
  if (found.length) return WORST_FIRST.indexOf(found[0].kind);
  return WORST_FIRST.length + (state.phase === "closed" ? 1 : 0);
}

const waited = ({ found }) => found[0]?.minutes ?? 0;

export const worstFirst = (a, b) => severity(a) - severity(b) || waited(b) - waited(a);
