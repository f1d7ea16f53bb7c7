// The tagger's questions: a flag's note, a word to go to, and which of two saves to keep.

import { byId, phrase } from "./dom.js";
import { Editor } from "./editor.js";
import { TextView } from "./text-view.js";

// There is one dialog, so questions about two ads take turns.
let lastAnswer = Promise.resolve();

/** Shows the dialog. Resolves to the value of the button that closed it, or "" for Escape. */
function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** `typed(note)` hears each key, so that the note is in the draft; `flag()` is called on Enter. */
export function askForNote(note, typed, flag) {
  const field = byId("flag-note");
  field.value = note;
  field.oninput = () => typed(field.value);
  field.form.onsubmit = flag;
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.form.requestSubmit();
  };
  byId("flag").showModal();
}

/** The cursor follows the typing; the down arrow goes on to the next match. */
export function findWord(editor, moved) {
  const field = byId("find");
  const start = editor.focus;
  const go = (from) => {
    field.ariaInvalid = String(Boolean(field.value) && !editor.find(field.value, from));
    moved();
  };
  field.oninput = () => go(start + 1);
  field.onblur = () => (field.hidden = true);
  field.onkeydown = (event) => {
    if (event.isComposing || !["ArrowDown", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") go(editor.focus + 1);
    else byId("ad-text").focus();
  };
  Object.assign(field, { hidden: false, value: "", ariaInvalid: "false" });
  field.focus();
}

/** Resolves to true for "keep mine". It comes while the person types, so no single key answers it. */
export function askWhichToKeep(mine, theirs, attributes) {
  lastAnswer = lastAnswer.then(() => showBoth(mine, theirs, attributes));
  return lastAnswer;
}

async function showBoth(mine, theirs, attributes) {
  byId("conflict-who").textContent = theirs.saved_by;
  byId("conflict-ad").textContent = theirs.number;
  let answer = "";
  while (!answer) {
    const answered = ask(byId("conflict"));
    byId("conflict-title").focus();
    for (const [side, ad] of Object.entries({ mine: { ...theirs, ...mine }, theirs })) {
      const root = byId(`conflict-${side}`).cloneNode();
      byId(`conflict-${side}`).replaceWith(root);
      new TextView(root, attributes).show(new Editor(ad));
      const state = ad.state && phrase(`state-${ad.state}`);
      byId(`conflict-${side}-state`).textContent = [state, ad.note].filter(Boolean).join(": ");
    }
    answer = await answered;
  }
  return answer === "mine";
}
