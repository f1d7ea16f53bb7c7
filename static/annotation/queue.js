// Which ad comes next and which came before. The next few are always here already.

export class Queue {
  #upcoming = [];
  #known = new Map();
  // For each ad that was left, the revision that the person had before them.
  #finished = new Map();
  // The ads that were left by going back, the nearest last.
  #ahead = [];

  constructor(server, trail) {
    this.server = server;
    this.trail = trail;
  }

  update(upcoming) {
    this.#upcoming = upcoming;
  }

  /** The server's latest word on an ad that is still to be tagged. */
  latest(id) {
    return this.#upcoming.find((ad) => ad.id === id);
  }

  /** Remembers the ad as it was saved, which the server may not have heard yet. */
  finish(id, base, ad) {
    this.#finished.set(id, base);
    if (ad) this.#known.set(id, ad);
    if (!this.trail.includes(id)) this.trail = [...this.trail, id].slice(-200);
    for (const known of this.#known.keys()) if (!this.trail.includes(known)) this.#known.delete(known);
  }

  reopen(id) {
    this.#finished.delete(id);
    this.#known.delete(id);
  }

  next() {
    const left = this.#ahead.pop();
    if (left) return this.#known.get(left.id) ?? left;
    const sentBackSince = (ad) => ad.state === "returned" && ad.revision !== this.#finished.get(ad.id);
    return this.#upcoming.find((ad) => !this.#finished.has(ad.id) || sentBackSince(ad));
  }

  async previous(current) {
    const place = this.trail.indexOf(current?.id);
    const id = place < 0 ? this.trail.at(-1) : this.trail[place - 1];
    if (id === undefined) return null;
    const ad = this.#known.get(id) ?? (await this.server.post("ad", { ad: id }));
    if (current) this.#ahead.push(current);
    return ad;
  }
}
