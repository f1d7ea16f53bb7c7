// One ad being tagged: its spans, the selection, and undo. Knows nothing of the page.
//
// Offsets count code points, as the server's do. A span is {start, end, attribute, meta};
// one that also has a `confidence` is the model's suggestion. Spans are never changed in place.

export const isSuggestion = (span) => span.confidence !== undefined;
const accepted = ({ start, end, attribute, meta }) => ({ start, end, attribute, meta });
const overlap = (one, other) => one.start < other.end && other.start < one.end;
const content = ({ spans, note }) =>
  JSON.stringify([note, spans.map((span) => [accepted(span), isSuggestion(span)])]);
/** Of two ads, drafts or editors: whether their tags or notes differ. */
export const differs = (one, other) => content(one) !== content(other);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export class Editor {
  #undone = [];
  #done = [];
  // The cursor moves on after tagging, but until it is moved by hand, commands still mean this span.
  #justTagged = null;
  #selecting = false;

  constructor(ad, draft) {
    this.ad = ad;
    this.characters = Array.from(ad.text);
    this.tokens = ad.tokens.map(([start, end]) => ({ start, end }));
    this.spans = draft?.spans ?? ad.spans;
    this.note = draft?.note ?? ad.note;
    this.base = ad.revision;
    // A draft does not show what was tagged across ads after it was begun.
    this.amendments = (draft ?? ad).amendments;
    this.anchor = this.focus = clamp(draft?.cursor ?? 0, 0, this.tokens.length - 1);
    this.#cutTokens();
    if (this.changed) this.#done.push({ spans: ad.spans, anchor: 0, focus: 0 });
  }

  get draft() {
    const { id, number } = this.ad;
    return { id, number, spans: this.spans, note: this.note, base: this.base, amendments: this.amendments, cursor: this.focus };
  }

  get changed() {
    return differs(this, this.ad);
  }

  get isUntouched() {
    return !this.#done.length && !this.#undone.length && !this.changed && this.focus === 0;
  }

  get finalSpans() {
    return this.spans.map(accepted);
  }

  /** Only saving an ad as tagged accepts its suggestions. */
  spansToSave(state) {
    return state === "tagged" ? this.finalSpans : this.spans.filter((span) => !isSuggestion(span));
  }

  /** Those that a flag or a skip leaves standing, or null if the person has not ruled on any. */
  suggestionsToSave(state) {
    const ruled = state === "flagged" || (state === "skipped" && this.changed);
    return ruled && this.ad.spans.length ? this.spans.filter(isSuggestion) : null;
  }

  /** What a tag would go on: the selection, though a mere cursor inside a span stands for the span. */
  get toTag() {
    const selection = this.selection;
    return (!this.#selecting && this.spans.find((span) => overlap(span, selection))) || selection;
  }

  get selection() {
    const [first, last] = [Math.min(this.anchor, this.focus), Math.max(this.anchor, this.focus)];
    return { first, last, start: this.tokens[first].start, end: this.tokens[last].end };
  }

  /** The spans that a command would act on. */
  get targets() {
    const range = this.#justTagged ?? this.selection;
    return this.spans.filter((span) => overlap(span, range));
  }

  textOf({ start, end }) {
    return this.characters.slice(start, end).join("");
  }

  moveTo(index, extend = false) {
    this.focus = clamp(index, 0, this.tokens.length - 1);
    if (!extend) this.anchor = this.focus;
    this.#selecting = extend;
    this.#justTagged = null;
  }

  move(step, extend) {
    const { first, last } = this.selection;
    this.moveTo((extend ? this.focus : step > 0 ? last : first) + step, extend);
  }

  moveToSpan(step) {
    const { start } = this.selection;
    const span = step > 0 ? this.spans.find((s) => s.start > start) : this.spans.findLast((s) => s.end <= start);
    if (span) this.moveTo(this.#tokensOf(span).first);
  }

  /** To an offset, or else to the attribute's value. */
  moveToPlace({ at, attribute }) {
    const spans = this.spans.filter((span) => span.attribute === Number(attribute));
    const start = at ?? (spans.find((span) => !span.meta) ?? spans[0])?.start;
    if (start) this.moveTo(this.tokens.findIndex((token) => token.end > Number(start)));
  }

  /** Goes to the next place, from token `from` on and round the end, where the text starts so. */
  find(query, from) {
    const wanted = fold(query);
    for (let step = 0; step < this.tokens.length; step++) {
      const index = (from + step) % this.tokens.length;
      const { start } = this.tokens[index];
      if (fold(this.textOf({ start, end: start + 2 * wanted.length })).startsWith(wanted)) {
        this.moveTo(index);
        return true;
      }
    }
    return false;
  }

  tag(attribute, meta) {
    const { start, end } = this.toTag;
    const span = { start, end, attribute, meta };
    // Selecting part of a span and giving it the same tag shrinks the span.
    const around = this.spans.find((s) => s.start <= start && end <= s.end && s.attribute === attribute && s.meta === meta);
    this.#change([...this.#without(span, around), span]);
    this.moveTo(this.#tokensOf(span).last + 1);
    this.#justTagged = span;
  }

  switchRole() {
    return this.#replaceTargets((span) => [{ ...accepted(span), meta: !span.meta }]);
  }

  clear() {
    if (this.#selecting && this.targets.length) return this.#change(this.#without(this.selection));
    const tagged = this.#justTagged;
    const { first, last } = this.targets.length ? this.#tokensOf(this.targets[0]) : {};
    if (!tagged && first < last && this.focus === last) return this.moveEdge("end", -1);
    const cleared = this.#replaceTargets(() => []);
    if (tagged) this.moveTo(this.#tokensOf(tagged).first);
    return cleared;
  }

  /** Makes each character of the word a token, so that "24" can be tagged as a 2 and a 4. */
  cutWord() {
    const token = this.tokens[this.focus];
    let at = token.start;
    const pieces = [...new Intl.Segmenter().segment(this.textOf(token))].map(({ segment }) => ({
      start: at,
      end: (at += Array.from(segment).length),
    }));
    this.tokens = this.tokens.toSpliced(this.focus, 1, ...pieces);
    this.moveTo(this.focus);
  }

  dropSuggestions() {
    return this.spans.some(isSuggestion) && this.#change(this.spans.filter((span) => !isSuggestion(span)));
  }

  clearAll() {
    return this.spans.length > 0 && this.#change([]);
  }

  /** Accepts the suggestions at the cursor, and goes to the next. */
  accept() {
    const { start } = this.selection;
    this.#justTagged = null;
    const here = this.targets.some(isSuggestion) && this.#replaceTargets((span) => [accepted(span)]);
    const waiting = this.spans.filter(isSuggestion);
    const next = waiting.find((span) => span.start > start) ?? waiting[0];
    if (next) this.moveTo(this.#tokensOf(next).first);
    return here || Boolean(next);
  }

  acceptAll() {
    return this.spans.some(isSuggestion) && this.#change(this.finalSpans);
  }

  /** Moves the span's "start" or "end" by one token. */
  moveEdge(edge, step) {
    const [span] = this.targets;
    if (!span) return false;
    const { first, last } = this.#tokensOf(span);
    const token = this.tokens[(edge === "start" ? first : last) + step];
    const moved = token && { ...accepted(span), [edge]: token[edge] };
    if (!moved || moved.start >= moved.end) return false;
    this.#change([...this.#without(moved, span), moved]);
    const now = this.#tokensOf(moved);
    if (this.#justTagged) {
      this.moveTo(now.last + 1);
      this.#justTagged = moved;
    } else {
      this.moveTo(clamp(this.focus, now.first, now.last));
    }
    return true;
  }

  /** Gives the span's tag to the same words elsewhere, unless the person tagged those. Returns how many. */
  tagSameWords() {
    const [span] = this.targets;
    if (!span) return 0;
    const words = this.tokens.map((token) => fold(this.textOf(token)));
    const { first, last } = this.#tokensOf(span);
    const wanted = words.slice(first, last + 1);
    const taken = [span, ...this.spans.filter((each) => !isSuggestion(each))];
    const copies = [];
    for (let at = 0; at < words.length; at++) {
      if (!wanted.every((word, offset) => words[at + offset] === word)) continue;
      const copy = { ...accepted(span), start: this.tokens[at].start, end: this.tokens[at + last - first].end };
      if (taken.some((each) => overlap(each, copy))) continue;
      copies.push(copy);
      at += last - first;
    }
    const kept = this.spans.filter((each) => each !== span && !copies.some((copy) => overlap(each, copy)));
    if (copies.length) this.#change([...kept, accepted(span), ...copies]);
    return copies.length;
  }

  undo() {
    return this.#restore(this.#done, this.#undone);
  }

  redo() {
    return this.#restore(this.#undone, this.#done);
  }

  #restore(from, to) {
    const state = from.pop();
    if (!state) return false;
    to.push(this.#state());
    Object.assign(this, state);
    this.#selecting = this.anchor !== this.focus;
    this.#justTagged = null;
    return true;
  }

  #state() {
    return { spans: this.spans, anchor: this.anchor, focus: this.focus };
  }

  #change(spans) {
    this.#done.push(this.#state());
    this.#undone = [];
    this.spans = spans.toSorted((one, other) => one.start - other.start);
    return true;
  }

  #replaceTargets(replacement) {
    const targets = this.targets;
    if (!targets.length) return false;
    return this.#change(this.spans.flatMap((span) => (targets.includes(span) ? replacement(span) : [span])));
  }

  /** The spans with `range` cut out of them, and without `dropped`. */
  #without(range, dropped) {
    const { first, last } = this.#tokensOf(range);
    const [before, after] = [this.tokens[first - 1], this.tokens[last + 1]];
    return this.spans.flatMap((span) => {
      if (span === dropped) return [];
      if (!overlap(span, range)) return [span];
      const rest = [before && { ...span, end: before.end }, after && { ...span, start: after.start }];
      return rest.filter((part) => part && part.start < part.end);
    });
  }

  /** A span from a file may start or end inside a token, and scraped ads glue words: "poolGarage". */
  #cutTokens() {
    const edges = [...this.spans, ...this.ad.spans].flatMap((span) => [span.start, span.end]);
    for (const token of this.tokens) {
      const words = this.textOf(token).split(/(?<=\p{Ll}{3})(?=\p{Lu}\p{L})/u);
      let edge = token.start;
      for (const word of words.slice(0, -1)) edges.push((edge += Array.from(word).length));
    }
    for (const edge of edges) {
      const at = this.tokens.findIndex((token) => token.start < edge && edge < token.end);
      if (at >= 0) this.tokens.splice(at, 1, { ...this.tokens[at], end: edge }, { ...this.tokens[at], start: edge });
    }
  }

  #tokensOf(range) {
    return {
      first: this.tokens.findIndex((token) => token.end > range.start),
      last: this.tokens.findLastIndex((token) => token.start < range.end),
    };
  }
}
