// The table as this terminal knows it, and the way to command it.

import { post } from "../common/api.js";
import { credentialForm, openSheet } from "../common/dialog.js";

const REFUSAL_MS = 8000;
const SUPERVISED = "A supervisor must authorise this.";
const NEEDS_A_SUPERVISOR = ["no-credential", "not-permitted", "stake-final"];

// crypto.randomUUID exists only on HTTPS and loopback.
const newId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

/** All that could be the cause of a refusal. */
const situation = ({ phase, step, dealer, round, holds, prizes, devices, closed_spots }) =>
  JSON.stringify([phase, step, dealer, round, holds, prizes, devices, closed_spots]);

export class Table {
  #feed = null;
  #pressing = false;
  #refusal = null;

  constructor(id) {
    this.id = id;
  }

  follow(feed) {
    this.#feed = feed;
    this.info = feed.get("info", this.id);
    this.state = feed.get("dealer", this.id);
    this.recall = feed.get("recall", this.id)?.rounds ?? [];
    this.trouble = feed.trouble("table", this.id, this.info && this.state);
  }

  get seatNumbers() {
    return Array.from({ length: this.info.seats }, (_, index) => index + 1);
  }

  /** Why the last key press was refused, while that is still news. */
  get refusal() {
    const { message, until, cause } = this.#refusal ?? {};
    return performance.now() < until && cause === situation(this.state) ? message : null;
  }

  /** An older controller does not say what it admits, and is left to refuse. */
  allows(command) {
    return this.state.allowed.length === 0 || this.state.allowed.includes(command);
  }

  /** `begun` is the state in which an entry was begun, so that it cannot land in the next round. */
  async send(action, { credential, begun = this.state } = {}) {
    if (this.trouble) return { ok: false, message: `${this.trouble}. Nothing was sent.` };
    const { boot, round } = begun;
    const command = {
      id: newId(),
      boot,
      round: round.number,
      sent_ms: this.#feed.clock("table", this.id),
      action,
      credential,
    };
    return post(`/api/dealer/${this.id}/command`, command);
  }

  /** Send from the main screen, where a bouncing finger must count once. */
  async press(action) {
    if (this.#pressing) return;
    this.#pressing = true;
    this.#refusal = null;
    const { ok, message } = await this.send(action);
    if (!ok)
      this.#refusal = {
        message,
        until: performance.now() + REFUSAL_MS,
        cause: this.state && situation(this.state),
      };
    this.#pressing = false;
  }

  /** Ask for a badge or PIN, and send it with the action. The table decides whether it will do. */
  authorise(title, action, { note = SUPERVISED, label = "Authorise", extra, begun } = {}) {
    const submit = (credential) => this.send(action, { credential, begun });
    openSheet(title, credentialForm({ note, action: label, submit, extra }));
  }

  /** Send as the dealer, and ask for a supervisor only if the table wants one. */
  async sendOrAuthorise(title, action, begun) {
    const reply = await this.send(action, { begun });
    if (!NEEDS_A_SUPERVISOR.includes(reply.code)) return reply;
    return this.authorise(title, action, { note: reply.message, begun });
  }
}
