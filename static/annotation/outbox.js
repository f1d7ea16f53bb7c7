// Saves wait here, in the browser's storage, until the server has taken them. So the person never
// waits for a save, and neither a lost connection nor an expired sign-in loses one.

import { Refusal } from "./server.js";
import { Saves } from "./storage.js";

const RETRY_MS = 2000;

export class Outbox {
  #sending = false;
  #retry = null;
  /** Why saves are held up, or null. */
  trouble = null;

  /** `events` has changed(), saved(save, reply), refused(save, error), and conflict(save, theirs) -> keep mine? */
  constructor(prefix, server, events) {
    this.store = new Saves(prefix);
    this.server = server;
    this.events = events;
    window.addEventListener("online", () => this.send());
    window.addEventListener("focus", () => this.send());
  }

  get waiting() {
    return this.store.waiting;
  }

  /** Returns the ad's new revision. It is made here, so that a save sent twice is known as one. */
  add(save) {
    const revision = crypto.getRandomValues(new Uint32Array(1))[0] >>> 1 || 1;
    this.store.set(revision, { ...save, revision, order: (this.waiting.at(-1)?.order ?? 0) + 1 });
    this.send();
    return revision;
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    try {
      for (let save; (save = this.waiting[0]); ) await this.#deliver(save);
      this.trouble = null;
    } catch (error) {
      this.trouble = error;
      this.#retry = setTimeout(() => this.send(), RETRY_MS);
    } finally {
      this.#sending = false;
      this.events.changed();
    }
  }

  async #deliver(save) {
    let reply;
    try {
      reply = await this.server.post("save", save);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.events.refused(save, error);
    }
    this.trouble = null;
    // Another tab may have sent it, and a later save of the same ad too.
    if (reply?.theirs && !this.store.get(save.revision)) return;
    if (reply?.theirs && (await this.events.conflict(save, reply.theirs))) {
      this.store.set(save.revision, { ...save, base: reply.theirs.revision });
      return;
    }
    this.store.remove(save.revision);
    if (reply && !reply.theirs) this.events.saved(save, reply);
  }
}
