// Gets a staff page admitted: by a pairing link, a pairing code, or a sign-in.

import { post } from "./api.js";
import { credentialForm, form, openSheet } from "./dialog.js";
import { button, h } from "./dom.js";
import { field } from "./keyboard.js";

// The code travels in the fragment, which link previews and server logs never see.
let linkedCode = new URLSearchParams(location.hash.slice(1)).get("pair");
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

export async function admit(page, title) {
  const code = linkedCode;
  linkedCode = null;
  const linked = code && (await post(`/api/${page}/enter`, { code }));
  if (!linked?.ok) await new Promise((admitted) => ask(page, title, linked?.message, admitted));
}

export async function leave(page) {
  await post(`/api/${page}/leave`);
  location.reload();
}

function ask(page, title, note, admitted) {
  async function enter(body) {
    const reply = await post(`/api/${page}/enter`, body);
    if (reply.ok) admitted();
    return reply;
  }
  function signIn() {
    const extra = button("Use a pairing code", pair);
    const submit = (credential) => enter({ credential });
    openSheet(title, credentialForm({ note, action: "Sign in", submit, extra }), {
      closable: false,
    });
  }
  function pair() {
    const fields = [
      h("p.note", "A technician makes the code with “upcard display SETTINGS --pair”."),
      field("Pairing code", "code", { maxlength: 32, required: true }),
    ];
    openSheet(
      title,
      form({ fields, action: "Pair", submit: enter, extra: button("Back", signIn) }),
      { closable: false },
    );
  }
  signIn();
}
