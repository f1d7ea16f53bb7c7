// Draws an ad with its spans and selection, and tells which token lies where.

import { element } from "./dom.js";
import { isSuggestion } from "./editor.js";

const UNSURE = 0.7;

export class TextView {
  #tokens = [];
  #marks = new Map();
  #painted = [];
  #drawn = {};

  constructor(root, attributes) {
    this.root = root;
    this.attributes = attributes;
    new ResizeObserver(() => this.#fitLabels()).observe(root);
  }

  /** Moving the cursor is frequent and ads can be long, so the text is rebuilt only when it must be. */
  show(editor) {
    const wanted = { editor, spans: editor.spans, tokens: editor.tokens, attributes: this.attributes.list };
    if (Object.entries(wanted).some(([name, part]) => part !== this.#drawn[name])) {
      this.#drawn = wanted;
      this.#build(editor);
      this.#fitLabels();
    }
    this.#paint(editor);
  }

  /** Calls `select(index, extend)` as the pointer is pressed on a token and dragged over others. */
  onPointer(select) {
    let dragged = null;
    this.root.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      dragged = this.#nearest(event.clientX, event.clientY);
      this.root.setPointerCapture(event.pointerId);
      select(dragged, event.shiftKey);
    });
    this.root.addEventListener("pointermove", (event) => {
      if (!this.root.hasPointerCapture(event.pointerId)) return;
      const index = this.#nearest(event.clientX, event.clientY);
      if (index !== dragged) select((dragged = index), true);
    });
  }

  /** The token above (-1) or below (1), as the lines are wrapped on screen. */
  across(index, step) {
    const from = this.#box(index);
    let at = index;
    while (this.#tokens[at + step] && Math.abs(this.#box(at).top - from.top) < from.height / 2) at += step;
    const line = this.#box(at);
    if (Math.abs(line.top - from.top) < from.height / 2) return at;
    return this.#nearest(from.left + from.width / 2, line.top + line.height / 2);
  }

  #box(index) {
    return this.#tokens[index].getBoundingClientRect();
  }

  #nearest(x, y) {
    let [best, least] = [0, Infinity];
    this.#tokens.forEach((token, index) => {
      for (const box of token.getClientRects()) {
        const up = Math.max(box.top - y, y - box.bottom, 0);
        const distance = 1000 * up + Math.max(box.left - x, x - box.right, 0);
        if (distance < least) [best, least] = [index, distance];
      }
    });
    return best;
  }

  #build(editor) {
    const whole = document.createDocumentFragment();
    [this.#tokens, this.#marks] = [[], new Map()];
    let at = 0;
    const fill = (parent, end) => {
      for (let token; (token = editor.tokens[this.#tokens.length]) && token.start < end; at = token.end) {
        this.#tokens.push(element("span", "token", editor.textOf(token)));
        parent.append(editor.textOf({ start: at, end: token.start }), this.#tokens.at(-1));
      }
      parent.append(editor.textOf({ start: at, end }));
      at = Math.max(at, end);
    };
    for (const span of editor.spans) {
      fill(whole, span.start);
      this.#marks.set(span, whole.appendChild(this.#mark(span)));
      fill(this.#marks.get(span), span.end);
    }
    fill(whole, editor.characters.length);
    this.root.replaceChildren(whole);
  }

  #mark(span) {
    const attribute = this.attributes.get(span.attribute);
    const mark = element("mark", `span colour-${attribute.colour}`);
    mark.classList.toggle("meta", span.meta);
    mark.classList.toggle("suggested", isSuggestion(span));
    mark.classList.toggle("unsure", (span.confidence ?? 1) < UNSURE);
    mark.dataset.label = attribute.name;
    mark.title = this.attributes.describe(span);
    return mark;
  }

  /** Labels hang below the text, so that tagging moves no word. Each gets the room up to the next. */
  #fitLabels() {
    const { right } = this.root.getBoundingClientRect();
    const labels = [...this.#marks.values()].map((mark) => ({ mark, box: mark.getClientRects()[0] }));
    const shown = [];
    for (const label of labels.filter(({ box }) => box)) {
      const last = shown.at(-1);
      const sameLine = last && Math.abs(last.box.top - label.box.top) < label.box.height / 2;
      const adjacent = sameLine && label.box.left - last.end < label.box.height;
      if (adjacent && last.mark.dataset.label === label.mark.dataset.label) {
        last.mark.classList.toggle("unsure", [last, label].some(({ mark }) => mark.matches(".unsure")));
        last.end = label.box.right;
        continue;
      }
      if (sameLine) last.room = Math.abs(label.box.left - last.box.left) - 3;
      shown.push({ ...label, end: label.box.right, room: right - label.box.left });
    }
    for (const { mark } of labels) mark.style.removeProperty("--room");
    for (const { mark, box, room } of shown) {
      mark.style.setProperty("--room", `${room}px`);
      mark.style.setProperty("--height", `${box.height}px`);
    }
  }

  #paint(editor) {
    for (const node of this.#painted) node.classList.remove("selected", "target");
    const { first, last } = editor.selection;
    const selected = this.#tokens.slice(first, last + 1);
    const targets = editor.targets.map((span) => this.#marks.get(span));
    for (const token of selected) token.classList.add("selected");
    for (const mark of targets) mark.classList.add("target");
    this.#painted = [...selected, ...targets];
  }

  reveal(index) {
    this.#tokens[index].scrollIntoView({ block: "nearest" });
  }
}
