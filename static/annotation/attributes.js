// The project's attributes, and their list beside the ad.

import { element, phrase } from "./dom.js";
import { isSuggestion } from "./editor.js";

// As the server writes it: .81, or 0,81 where decimals take a comma.
const twoPlaces = new Intl.NumberFormat(document.documentElement.lang, {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});
const score = (share) => twoPlaces.format(share < 1 ? Math.min(share, 0.99) : share).replace(/^0\./, ".");

export class Attributes {
  list = [];
  #merged = {};

  constructor(root, tag) {
    this.root = root;
    this.tag = tag;
  }

  update({ attributes, merged }) {
    this.#merged = merged;
    if (JSON.stringify(attributes) === JSON.stringify(this.list)) return;
    this.list = attributes;
    this.root.replaceChildren(...attributes.map((attribute) => this.#item(attribute)));
  }

  /** A draft can be older than a merge or a removal. */
  get(id) {
    const wanted = this.#merged[id] ?? id;
    return this.list.find((each) => each.id === wanted) ?? { name: phrase("removed"), colour: "grey" };
  }

  withKey(key) {
    return this.list.find((attribute) => attribute.key && attribute.key === key);
  }

  describe(span) {
    const parts = [this.get(span.attribute).name, phrase(span.meta ? "metadata" : "data")];
    if (isSuggestion(span)) parts.push(phrase("suggested"));
    if (span.confidence) parts.push(phrase("sure", { score: score(span.confidence) }));
    return parts.join(" · ");
  }

  #item(attribute) {
    const key = attribute.key ? element("kbd", "", attribute.key) : element("span", "no-key");
    const data = element("button", "as-data", key, element("span", "name", attribute.name));
    const meta = element("button", "as-meta", phrase("meta"));
    data.title = attribute.guideline ? `${attribute.name}: ${attribute.guideline}` : attribute.name;
    meta.title = meta.ariaLabel = phrase("as-metadata", { name: attribute.name });
    data.addEventListener("click", (event) => this.tag(attribute, event.shiftKey));
    meta.addEventListener("click", () => this.tag(attribute, true));
    // Each has a key or is found by name; sixty tab stops would only be in the way.
    data.tabIndex = meta.tabIndex = -1;
    return element("li", `colour-${attribute.colour}`, data, meta);
  }
}
