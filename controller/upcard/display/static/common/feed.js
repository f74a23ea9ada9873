// The latest message of each kind from the display server, and whether it can be trusted.

const STALE_MS = 4000; // Over two heartbeats, and shown within the five seconds promised.
const RETRY_MS = 700;
const TICK_MS = 250;
const NOT_ADMITTED = 4401;

export class Feed {
  #latest = new Map();
  #socket = null;
  #heardAt = 0;
  #path;
  #onChange;
  #admit;

  /** `admit` resolves once the visitor has signed in. Only staff pages need it. */
  constructor(path, onChange, admit) {
    this.#path = path;
    this.#onChange = onChange;
    this.#admit = admit;
    this.#connect();
    setInterval(() => this.#tick(), TICK_MS);
  }

  get(kind, id) {
    return this.#latest.get(`${kind}/${id}`)?.body;
  }

  ids(kind) {
    const entries = [...this.#latest.values()].filter((entry) => entry.kind === kind);
    return entries
      .map((entry) => entry.id)
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  }

  /** The time at a "table" or "pool", from its heartbeat. This machine's clock is never used. */
  clock(source, id) {
    const beat = this.#latest.get(`${source}-status/${id}`);
    return beat?.beatAt == null
      ? null
      : Math.round(beat.body.at_ms + performance.now() - beat.beatAt);
  }

  /** Why nothing at all is current, or null. */
  linkTrouble() {
    const link = this.get("link", "");
    if (!link) return "Connecting to the display server";
    return link.broker ? null : "The message broker cannot be reached";
  }

  /** Why `snapshot`, from this "table" or "pool", may be out of date; or null if it is live. */
  trouble(source, id, snapshot) {
    const who = source === "pool" ? "The pool" : "The table's controller";
    const beat = this.#latest.get(`${source}-status/${id}`);
    if (this.linkTrouble()) return this.linkTrouble();
    if (!beat) return `Nothing has been heard from ${source} ${id}`;
    if (!beat.body.online) return `${who} is offline`;
    if (beat.beatAt == null || performance.now() - beat.beatAt > STALE_MS)
      return `${who} is not answering`;
    return snapshot?.boot === beat.body.boot ? null : `${who} is starting`;
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/feed/${this.#path}`);
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => this.#drop(event.code);
    this.#socket = socket;
    this.#heardAt = performance.now();
  }

  #receive(updates) {
    this.#heardAt = performance.now();
    for (const { kind, id, body, age_ms } of updates) {
      const beatAt = age_ms == null ? null : this.#heardAt - age_ms;
      if (body) this.#latest.set(`${kind}/${id}`, { kind, id, body, beatAt });
      else this.#latest.delete(`${kind}/${id}`);
    }
    this.#onChange(this);
  }

  async #drop(code) {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.#latest.delete("link/");
    if (code === NOT_ADMITTED) {
      this.#latest.clear();
      await this.#admit();
      this.#connect();
    } else {
      setTimeout(() => this.#connect(), RETRY_MS);
    }
  }

  #tick() {
    // A pulled cable closes nothing: silence is the only sign.
    if (this.#socket && performance.now() - this.#heardAt > STALE_MS) this.#drop();
    this.#onChange(this);
  }
}
