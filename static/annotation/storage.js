// Unsaved work, kept in the browser so that a reload or a closed tab loses none of it.

/** JSON values under a common prefix. If storage is full or forbidden, they last as long as the page. */
class Store {
  #fallback = new Map();

  constructor(storageName, prefix) {
    this.storageName = storageName;
    this.prefix = prefix;
  }

  get isSafe() {
    return this.#fallback.size === 0;
  }

  get(name) {
    return this.#fallback.get(String(name)) ?? this.#try((storage) => JSON.parse(storage.getItem(this.prefix + name)));
  }

  set(name, value) {
    this.#fallback.delete(String(name));
    const stored = this.#try((storage) => storage.setItem(this.prefix + name, JSON.stringify(value)) ?? true);
    if (!stored) this.#fallback.set(String(name), value);
  }

  remove(name) {
    this.#fallback.delete(String(name));
    this.#try((storage) => storage.removeItem(this.prefix + name));
  }

  values() {
    const keys = (this.#try(Object.keys) ?? []).filter((key) => key.startsWith(this.prefix));
    const names = new Set([...keys.map((key) => key.slice(this.prefix.length)), ...this.#fallback.keys()]);
    return [...names].map((name) => this.get(name)).filter(Boolean);
  }

  #try(action) {
    try {
      return action(window[this.storageName]);
    } catch {
      return null;
    }
  }
}

/** The saves that the server has not taken yet, each under its revision. */
export class Saves extends Store {
  constructor(prefix) {
    super("localStorage", `${prefix}save:`);
  }

  get waiting() {
    return this.values().sort((one, other) => one.order - other.order);
  }
}

/** A tab's own draft comes first, so that two tabs on one ad do not overwrite each other's. */
export class Drafts {
  constructor(prefix) {
    this.own = new Store("sessionStorage", `${prefix}draft:`);
    this.shared = new Store("localStorage", `${prefix}draft:`);
  }

  get(id) {
    return this.own.get(id) ?? this.shared.get(id);
  }

  set(id, draft) {
    this.own.set(id, draft);
    this.shared.set(id, draft);
  }

  /** Leaves what another tab wrote since. */
  remove(id) {
    const own = this.own.get(id);
    if (own && JSON.stringify(own) === JSON.stringify(this.shared.get(id))) this.shared.remove(id);
    this.own.remove(id);
  }
}
