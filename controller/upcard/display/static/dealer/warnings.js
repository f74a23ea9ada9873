// Whatever needs attention and does not stop play.

import { openSheet } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { deviceTitle, timeOfDay } from "../common/format.js";
import { holdPanel } from "./holds.js";
import { liveList } from "./live.js";

/** Dead devices, then the newest first. A `device-fault` would count its device twice. */
export function warningsOf({ devices, warnings }) {
  const down = devices
    .filter((device) => !device.online)
    .map((device) => ({ message: `${deviceTitle(device)} is offline.`, why: device.why }));
  return [...down, ...warnings.filter(({ code }) => code !== "device-fault").reverse()];
}

export function openWarnings(table) {
  const line = ({ at_ms, message, why }) =>
    h(
      "p.line",
      { "data-kind": "warning" },
      h("time", at_ms != null && timeOfDay(table.info, at_ms)),
      h("span", message, why && h("span.quiet", ` ${why}`)),
    );
  const item = (warning) => (warning.rulings?.length ? holdPanel(table, warning) : line(warning));
  const draw = (warnings) => (warnings.length ? warnings.map(item) : h("p.note", "All clear."));
  openSheet(
    "Warnings",
    liveList(() => warningsOf(table.state), draw),
  );
}
