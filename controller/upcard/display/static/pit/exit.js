// Which screen this is, and the way out of it.

import { openSheet } from "../common/dialog.js";
import { button, h, replace } from "../common/dom.js";
import { leave, screenLabel, standing } from "../common/gate.js";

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
  const { kind } = await standing("pit");
  replace(
    document.getElementById("exit"),
    screenLabel("pit"),
    kind === "paired" && button("Unpair this screen", confirmUnpairing),
    kind === "signed-in" && button("Sign out", () => leave("pit")),
  );
}
