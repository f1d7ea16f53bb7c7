// Which ad comes next and which came before. The next few are always here already.

export class Queue {
  #upcoming = [];
  #known = new Map();
  #finished = new Set();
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
  finish(id, ad) {
    this.#finished.add(id);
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
    return (left && (this.#known.get(left.id) ?? left)) ?? this.#upcoming.find((ad) => !this.#finished.has(ad.id));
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
