// Which screen this is, and the way out of it.

import { openSheet } from "../common/dialog.js";
import { button, h, replace } from "../common/dom.js";
import { leave, standing } from "../common/gate.js";

function confirmUnpairing() {
  openSheet("Unpair this screen", [
    h("p.note", "It will need a sign-in, or a new pairing code, before it shows the pit again."),
    h(
      ".actions",
      button("Unpair", () => leave("pit")),
    ),
  ]);
}

export async function showExit() {
  const { kind, screen, name } = await standing("pit");
  replace(
    document.getElementById("exit"),
    kind && h("span.quiet", name && `${name} · `, `Screen ${screen}`),
    kind === "paired" && button("Unpair this screen", confirmUnpairing),
    kind === "signed-in" && button("Sign out", () => leave("pit")),
  );
}
