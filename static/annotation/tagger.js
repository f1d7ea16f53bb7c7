// The tagger page: one ad at a time, with the next ones already loaded and saves sent behind the scenes.

import { toast } from "../labelwright/toasts.js";
import { Attributes } from "./attributes.js";
import { askWhichToKeep } from "./dialogs.js";
import { byId, phrase } from "./dom.js";
import { differs, Editor, isSuggestion } from "./editor.js";
import { Outbox } from "./outbox.js";
import * as panels from "./panels.js";
import { Queue } from "./queue.js";
import { Server } from "./server.js";
import { Drafts } from "./storage.js";
import { TextView } from "./text-view.js";

const WHILE_TRAINING_MS = 1000;
const OTHERWISE_MS = 60_000;
const spansOf = (save) => save.spans.concat(save.suggestions ?? []).sort((one, other) => one.start - other.start);

export class Tagger {
  editor = null;
  #rowIsFor = null;
  #offeredTo = null;
  #refresh = null;
  #exhausted = false;
  #leaving = false;
  #askingAboutDraft = false;

  constructor(start) {
    const { storage } = byId("unsent").dataset;
    this.returnTo = start.next_match || start.return_to;
    this.isQuickPass = Boolean(start.quick_pass);
    this.mayAddAttributes = start.may_add_attributes;
    this.server = new Server(start.urls);
    this.drafts = new Drafts(storage);
    this.queue = new Queue(this.server, start.trail);
    this.attributes = new Attributes(byId("attributes"), (attribute, meta) => this.tag(attribute, meta));
    this.view = new TextView(byId("ad-text"), this.attributes);
    this.outbox = new Outbox(storage, this.server, {
      changed: () => this.#outboxChanged(),
      saved: (_save, news) => this.hear(news),
      refused: (save, error) => this.#keepAsDraft(save, error),
      conflict: (save, theirs) => this.#settle(save, theirs),
    });
    const unsent = new Map(this.outbox.waiting.map((save) => [save.ad, save.base]));
    for (const [id, base] of unsent) this.queue.finish(id, base);
    this.attributes.update(start.news);
    const place = Object.fromEntries(new URLSearchParams(location.search));
    if (start.ad && !unsent.has(start.ad.id)) this.open(start.ad, place);
    this.hear(start.news);
    this.outbox.send();
  }

  open(ad, place = {}) {
    const draft = ad && this.drafts.get(ad.id);
    const isOlder = draft && draft.base !== ad.revision;
    this.editor = ad ? new Editor(ad, isOlder ? null : draft) : null;
    if (isOlder && differs(draft, ad)) this.#askAboutDraft(ad, draft);
    this.#rowIsFor = ad?.row && ad.spans;
    panels.showAd(ad);
    byId("finished").hidden = Boolean(ad) || !this.#exhausted;
    byId("loading").hidden = Boolean(ad) || this.#exhausted;
    // A reload comes back to this ad, whatever another tab has done to the queue.
    const address = new URL(location);
    for (const name of ["ad", "at", "attribute"]) address.searchParams.delete(name);
    if (ad) address.searchParams.set("ad", ad.id);
    history.replaceState(null, "", address);
    if (!ad) return;
    this.editor.moveToPlace(this.isQuickPass ? { at: ad.spans.find(isSuggestion)?.start } : place);
    if (!document.querySelector("dialog[open]")) this.view.root.focus({ preventScroll: true });
    this.changed();
  }

  /** Call it after anything that the person does to the ad. */
  changed() {
    const { editor } = this;
    if (!editor) return;
    this.view.show(editor);
    this.view.reveal(editor.focus);
    panels.showCursor(editor, this.attributes);
    if (editor.changed) this.drafts.set(editor.ad.id, editor.draft);
    else if (!this.#askingAboutDraft) this.drafts.remove(editor.ad.id);
    this.#showSaving();
    if (editor.spans !== this.#rowIsFor) this.#fetchRow(editor);
  }

  tag(attribute, meta) {
    this.editor?.tag(attribute.id, meta);
    this.view.root.focus({ preventScroll: true });
    this.changed();
  }

  /** Saves the ad in this state and shows the next, without waiting for the server. */
  finish(state) {
    const { ad, base, note, amendments } = this.editor;
    const spans = this.editor.spansToSave(state);
    const suggestions = this.editor.suggestionsToSave(state);
    // A note stays, unless it came with an ad that was sent back: this save answers that.
    const kept = ad.state === "returned" && note === ad.note && state !== "flagged" ? "" : note;
    const { id, number, overrules } = ad;
    const checked = ad.checked ?? this.attributes.list.map((attribute) => attribute.id);
    const save = { ad: id, number, base, overrules, state, spans, suggestions, checked, amendments, note: kept };
    const revision = this.outbox.add(save);
    this.drafts.remove(ad.id);
    const shown = state === "skipped" || state === "flagged" ? this.editor.spans : spans;
    this.queue.finish(ad.id, base, { ...ad, state, spans: shown, note: save.note, revision, row: null, unchecked: [] });
    this.#goOn();
  }

  /** Passing over an ad that was saved before leaves it as it is. */
  skip() {
    const { ad } = this.editor;
    if (ad.state === "new") return this.finish("skipped");
    this.queue.finish(ad.id, ad.revision, ad);
    this.#goOn();
  }

  /** Drops what was changed since the ad was last saved. */
  discard() {
    const ad = this.editor?.ad;
    if (!ad) return;
    this.drafts.remove(ad.id);
    this.editor = new Editor(ad);
    this.changed();
  }

  #goOn() {
    this.#leaving = Boolean(this.returnTo);
    this.open(this.#leaving ? null : this.queue.next());
    this.#outboxChanged();
  }

  async goBack() {
    const previous = await this.queue.previous(this.editor?.ad);
    if (previous) this.open(previous);
    else toast(phrase("no-previous"));
  }

  async createAttribute(name, type) {
    const reply = await this.server.post("attribute", { name, type });
    this.attributes.update(reply);
    return this.attributes.get(reply.id);
  }

  async seek(attribute) {
    this.hear(await this.server.post("seek", { attribute }));
  }

  /** Takes in what the server says of the queue, the attributes and the progress. */
  hear(news) {
    this.attributes.update(news);
    this.queue.update(news.upcoming);
    this.#exhausted = news.upcoming.length === 0;
    panels.showProgress(news);
    panels.showSought(news);
    const { editor } = this;
    if (editor) this.view.show(editor);
    else if (!this.#leaving) this.open(this.queue.next());
    // They are only offered: laid into an ad that is being read, Enter would save them unseen.
    if (this.#withLateSuggestions && this.#offeredTo !== editor) {
      this.#offeredTo = editor;
      toast(phrase("late-suggestions"));
    }
    this.#refreshIn(news.training ? WHILE_TRAINING_MS : OTHERWISE_MS);
  }

  /** The open ad with the suggestions that came since it was opened, if it is still blank. */
  get #withLateSuggestions() {
    const { editor } = this;
    if (!editor || editor.ad.overrules || editor.spans.length || editor.changed) return null;
    const latest = this.queue.latest(editor.ad.id);
    return latest?.spans.length ? latest : null;
  }

  /** Whether there were any. */
  showLateSuggestions() {
    const ad = this.#withLateSuggestions;
    if (ad) this.open(ad);
    return Boolean(ad);
  }

  async refresh() {
    this.#refreshIn(5 * WHILE_TRAINING_MS);
    if (document.hidden || this.outbox.waiting.length) return;
    const news = await this.server.post("news").catch(() => null);
    if (news) this.hear(news);
  }

  #refreshIn(delay) {
    clearTimeout(this.#refresh);
    this.#refresh = setTimeout(() => this.refresh(), delay);
  }

  async #fetchRow(editor) {
    const spans = (this.#rowIsFor = editor.spans);
    const reply = await this.server.post("row", { ad: editor.ad.id, spans: editor.finalSpans }).catch(() => null);
    if (this.editor !== editor || editor.spans !== spans) return;
    if (reply) panels.showRow(reply.row);
    byId("row").classList.toggle("stale", !reply);
    if (!reply) this.#rowIsFor = null;
  }

  #showSaving() {
    const others = this.drafts.own.values().filter(({ id, number }) => number && id !== this.editor?.ad.id);
    panels.showSaving(this.outbox, this.editor?.changed, others);
  }

  #outboxChanged() {
    this.#showSaving();
    if (this.#leaving && !this.outbox.waiting.length) location.assign(this.returnTo);
  }

  /** The ad was saved after the draft was begun, so the person sees both and chooses. */
  async #askAboutDraft(ad, draft) {
    if (this.#askingAboutDraft) return;
    this.#askingAboutDraft = true;
    const mine = { state: "", spans: draft.spans, note: draft.note };
    const keepMine = await askWhichToKeep(mine, ad, this.attributes);
    this.#askingAboutDraft = false;
    this.drafts.set(ad.id, { ...draft, base: ad.revision });
    if (!keepMine) this.drafts.remove(ad.id);
    if (this.editor?.ad.id === ad.id) this.open(ad);
  }

  async #settle(save, theirs) {
    const keepMine = await askWhichToKeep({ ...save, spans: spansOf(save) }, theirs, this.attributes);
    if (keepMine) return true;
    this.queue.finish(save.ad, theirs.revision, theirs);
    if (this.editor?.ad.id === save.ad && !this.editor.changed) this.open(theirs);
    this.#refreshIn(0);
    return false;
  }

  #keepAsDraft(save, error) {
    const { ad, number, note, base, amendments } = save;
    this.drafts.set(ad, { id: ad, number, spans: spansOf(save), note, base, amendments });
    this.queue.reopen(ad);
    this.#leaving = false;
    this.#refreshIn(0);
    toast(error.message, "error");
  }
}
