// Finds an attribute by name, or makes a new one, without leaving the keyboard.

import { byId, element, phrase } from "./dom.js";

export class Picker {
  #choices = [];
  #active = 0;
  #types = [];

  /** `create(name, type)`, if allowed, gives a promise of the attribute; `tag(attribute, meta)` uses it. */
  constructor(attributes, create, tag) {
    Object.assign(this, { attributes, create, tag });
    [this.dialog, this.input, this.list] = ["picker", "picker-name", "picker-choices"].map(byId);
    this.input.addEventListener("input", () => this.#offer());
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
  }

  open(words) {
    byId("picker-words").textContent = words;
    this.#types = /^[\d.,\s]+$/.test(words) ? ["number", "text", "boolean"] : ["text", "number", "boolean"];
    if (/^(19|20)\d\d$/.test(words)) this.#types.splice(1, 0, "year");
    this.input.value = "";
    this.dialog.showModal();
    this.#offer();
  }

  #offer() {
    const name = this.input.value.trim();
    const place = (attribute) => attribute.name.toLowerCase().indexOf(name.toLowerCase());
    const isExact = (attribute) => attribute.name.toLowerCase() === name.toLowerCase();
    const found = this.attributes.list.filter((attribute) => place(attribute) >= 0);
    found.sort((one, other) => isExact(other) - isExact(one) || place(one) - place(other));
    const fresh = this.create && name && !found.some(isExact) ? this.#types.map((type) => ({ name, type })) : [];
    this.#choices = [...found, ...fresh];
    this.list.replaceChildren(...this.#choices.map((choice, index) => this.#option(choice, index)));
    byId("picker-error").textContent = "";
    this.#activate(0);
  }

  #option(choice, index) {
    const option = choice.id
      ? element("li", `colour-${choice.colour}`, element("b", "", choice.name), element("small", "", choice.guideline))
      : element("li", "", phrase(`new-${choice.type}`, choice));
    if (choice.key) option.append(element("kbd", "", choice.key));
    Object.assign(option, { id: `picker-choice-${index}`, role: "option" });
    option.addEventListener("click", (event) => this.#choose(choice, event.shiftKey));
    return option;
  }

  #activate(index) {
    this.#active = (index + this.#choices.length) % this.#choices.length;
    [...this.list.children].forEach((option, at) => option.setAttribute("aria-selected", at === this.#active));
    const option = this.list.children[this.#active];
    option?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) this.#activate(this.#active + step);
    else if (this.#choices.length && !event.repeat) this.#choose(this.#choices[this.#active], event.shiftKey);
  }

  async #choose(choice, meta) {
    try {
      const attribute = choice.id ? choice : await this.create(choice.name, choice.type);
      if (!this.dialog.open) return;
      this.dialog.close();
      this.tag(attribute, meta);
    } catch (error) {
      byId("picker-error").textContent = error.message;
    }
  }
}
