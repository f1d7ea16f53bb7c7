// Connects keys, buttons and the pointer to the tagger.

import { toast } from "../labelwright/toasts.js";
import { askForNote, findWord } from "./dialogs.js";
import { byId, phrase } from "./dom.js";
import { meaningOf } from "./keys.js";
import { Picker } from "./picker.js";
import { Tagger } from "./tagger.js";

const tagger = new Tagger(JSON.parse(byId("start").textContent));
const create = tagger.mayAddAttributes ? tagger.createAttribute.bind(tagger) : null;
const picker = new Picker(tagger.attributes, create, tagger.tag.bind(tagger));
const onSpan = (action) => (editor) => (editor.targets.length ? action(editor) : toast(phrase("no-span")));

const COMMANDS = {
  left: (editor, extend) => editor.move(-1, extend),
  right: (editor, extend) => editor.move(1, extend),
  up: (editor, extend) => editor.moveTo(tagger.view.across(editor.focus, -1), extend),
  down: (editor, extend) => editor.moveTo(tagger.view.across(editor.focus, 1), extend),
  first: (editor, extend) => editor.moveTo(0, extend),
  last: (editor, extend) => editor.moveTo(Infinity, extend),
  collapse: (editor) => editor.moveTo(editor.focus),
  previousSpan: (editor) => editor.moveToSpan(-1),
  nextSpan: (editor) => editor.moveToSpan(1),
  find: (editor) => findWord(editor, () => tagger.changed()),
  pick: (editor) => picker.open(editor.textOf(editor.toTag)),
  switchRole: onSpan((editor) => editor.switchRole()),
  startLeft: onSpan((editor) => editor.moveEdge("start", -1)),
  startRight: onSpan((editor) => editor.moveEdge("start", 1)),
  endLeft: onSpan((editor) => editor.moveEdge("end", -1)),
  endRight: onSpan((editor) => editor.moveEdge("end", 1)),
  sameWords: onSpan((editor) => toast(phrase("same-words", { count: editor.tagSameWords() }))),
  cutWord: (editor) => editor.cutWord(),
  clear: (editor) => editor.clear(),
  clearAll: (editor) => editor.clearAll(),
  accept: (editor) => tagger.showLateSuggestions() || editor.accept(),
  acceptAll: (editor) => tagger.showLateSuggestions() || editor.acceptAll(),
  undo: (editor) => editor.undo() || (editor.isUntouched && goBack()),
  redo: (editor) => editor.redo(),
  save: (editor) => (editor.spans.length ? tagger.finish("tagged") : toast(phrase("no-tags"))),
  skip: () => tagger.skip(),
  nothing: (editor) => (editor.spansToSave("skipped").length ? toast(phrase("has-tags")) : tagger.finish("empty")),
  flag: (editor) => askForNote(editor.note, noteTyped, () => tagger.finish("flagged")),
};

// An ad of a quick pass is tagged already, so it cannot be skipped, and "nothing" means no more than it has.
const saveAsShown = (editor) => tagger.finish(editor.spans.length ? "tagged" : "empty");
if (tagger.isQuickPass) {
  COMMANDS.save = saveAsShown;
  COMMANDS.skip = () => {};
  COMMANDS.nothing = (editor) => {
    editor.dropSuggestions();
    saveAsShown(editor);
  };
}

function noteTyped(note) {
  tagger.editor.note = note;
  tagger.changed();
}

function goBack() {
  tagger.goBack().catch((error) => toast(error.message, "error"));
}

function run(command, extend) {
  if (command === "back" || (command === "undo" && !tagger.editor)) return goBack();
  if (!tagger.editor) return;
  COMMANDS[command](tagger.editor, extend);
  tagger.changed();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) return;
  if ((key === "Enter" || key === " ") && target.matches("a, button, summary")) return;
  const meaning = meaningOf(event, tagger.attributes);
  if (!meaning) return;
  event.preventDefault();
  if (meaning.attribute) tagger.tag(meaning.attribute, event.shiftKey);
  else if (meaning.command) run(meaning.command, event.shiftKey);
});

document.addEventListener("click", ({ target }) => {
  const command = target.closest("[data-command]")?.dataset.command;
  if (!command) return;
  // So that Enter then saves the ad, and does not press this button again.
  tagger.view.root.focus({ preventScroll: true });
  run(command, false);
});

byId("discard")?.addEventListener("click", () => tagger.discard());

byId("sought")?.addEventListener("change", ({ target }) => {
  tagger.view.root.focus({ preventScroll: true });
  tagger.seek(Number(target.value) || null).catch((error) => toast(error.message, "error"));
});

tagger.view.onPointer((index, extend) => {
  tagger.editor.moveTo(index, extend);
  tagger.changed();
});
tagger.view.root.addEventListener("dblclick", () => run("pick"));

window.addEventListener("focus", () => tagger.refresh());
window.addEventListener("beforeunload", (event) => {
  const unstored = !tagger.outbox.store.isSafe || !tagger.drafts.shared.isSafe;
  if (unstored) event.preventDefault();
});
