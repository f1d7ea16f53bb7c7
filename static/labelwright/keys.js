// Keyboard control, declared in the markup:
//   data-key="a"    the key clicks this button or link, or focuses this field; several may be listed
//   data-item       one of a list that the arrows, j and k walk; keys inside it work while it is current
//   data-autofocus  on an item: it becomes current when it appears

const STEPS = { ArrowRight: 1, ArrowDown: 1, j: 1, ArrowLeft: -1, ArrowUp: -1, k: -1 };
const DELETIONS = { Backspace: "delete", Delete: "forwardDelete" };
const CARET = { ArrowLeft: "left", ArrowRight: "right" };
const FIELDS = "input:not([type=checkbox], [type=radio], [type=file]), textarea, select, [contenteditable]";

const items = () => [...document.querySelectorAll("[data-item]")].filter((item) => item.checkVisibility());
let currentId = null;

function mark(item) {
  document.querySelector("[data-item].current")?.classList.remove("current");
  item.classList.add("current");
  currentId = item.id;
}

export function select(item) {
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest", inline: "nearest" });
  mark(item);
}

// A swap replaces elements, so the current item is found again by its id.
function restore() {
  const wanted = document.querySelector("[data-item][data-autofocus]");
  const item = wanted ?? (currentId && document.getElementById(currentId));
  if (!item) return;
  wanted?.removeAttribute("data-autofocus");
  if (wanted && !document.querySelector("dialog[open]")) return select(wanted);
  mark(item);
  if (document.activeElement === document.body) item.focus({ preventScroll: true });
}

function boundTo(key, dialog, current) {
  const bound = [...(dialog ?? document).querySelectorAll("[data-key]")].filter(
    (element) => element.dataset.key.split(" ").includes(key) && !element.disabled && (dialog || !element.closest("dialog")),
  );
  return bound.find((element) => current?.contains(element)) ?? bound.find((element) => !element.closest("[data-item]"));
}

// In a table of cells, up and down keep to the column.
function cellBeside(cell, key) {
  const row = cell.closest("tbody");
  if (key === "ArrowLeft") return cell.previousElementSibling;
  if (key === "ArrowRight") return cell.nextElementSibling;
  return (STEPS[key] > 0 ? row.nextElementSibling : row.previousElementSibling)?.rows[0].cells[cell.cellIndex];
}

function step(key, current) {
  if (current?.matches("td")) {
    const cell = cellBeside(current, key);
    if (cell?.matches("[data-item]")) select(cell);
    return true;
  }
  const distance = STEPS[key];
  const all = items();
  const next = current ? all[all.indexOf(current) + distance] : all[0];
  if (next) select(next);
  return all.length > 0;
}

function press(event) {
  const { key, target } = event;
  const dialog = document.querySelector("dialog[open]");
  const current = document.querySelector("[data-item].current");
  if (target.matches(FIELDS)) {
    if (key !== "Escape" || dialog) return false;
    target.blur();
    target.closest("[data-item]")?.focus();
    return true;
  }
  if ((key === "Enter" || key === " ") && target.matches("a, button, summary, input")) return false;
  const control = boundTo(key, dialog, current);
  if (control?.matches(FIELDS)) {
    control.focus();
    control.select?.();
  } else if (control && !event.repeat) {
    control.click();
  }
  return Boolean(control) || (!dialog && key in STEPS && !target.matches("input") && step(key, current));
}

// Keys pressed while a change is being saved wait for the page that it brings, so a quick typist loses none.
const typedAhead = [];
let saving = 0;
let loading = 0;
const mustWait = (key) => saving || (loading && !(key in STEPS));

/** Keys wait for the promise. Arrows go on meanwhile, unless `arrows` is true. */
export function holdKeys(promise, { arrows = false } = {}) {
  const count = (change) => (arrows ? (saving += change) : (loading += change));
  count(1);
  promise.catch(() => (typedAhead.length = 0)).then(() => {
    count(-1);
    replay();
  });
}

function replay() {
  while (typedAhead.length && !mustWait(typedAhead[0])) {
    const key = typedAhead.shift();
    const target = document.activeElement;
    if (press({ key, target })) continue;
    if (key === "Enter") target.matches(FIELDS) ? target.form?.requestSubmit() : target.click();
    else if (key.length === 1) document.execCommand("insertText", false, key);
    else if (key in DELETIONS) document.execCommand(DELETIONS[key]);
    else if (key in CARET) getSelection().modify("move", CARET[key], "character");
  }
}

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb === "get" || !document.querySelector("[data-item]")) return;
  saving += 1;
  xhr.addEventListener("loadend", () => {
    saving -= 1;
    // After a failure the page has not moved on, so the keys would land on the wrong item.
    if (xhr.status < 200 || xhr.status >= 400) typedAhead.length = 0;
    replay();
  });
});

// On the window, so that a page's own script sees each key first and can claim it with preventDefault.
window.addEventListener("keydown", (event) => {
  const { key } = event;
  const modified = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  if (!key || event.defaultPrevented || modified || event.isComposing) return;
  const waits = saving || typedAhead.length || (mustWait(key) && !event.target.matches(FIELDS));
  const leavesField = key === "Escape" && typedAhead.length;
  if (waits && (key.length === 1 || key === "Enter" || key in STEPS || key in DELETIONS || leavesField)) {
    if (!event.repeat) typedAhead.push(key);
    event.preventDefault();
  } else if (press(event)) {
    event.preventDefault();
  }
});
document.addEventListener("focusin", ({ target }) => {
  const item = target.closest?.("[data-item]");
  if (item) mark(item);
});
document.addEventListener("htmx:afterSettle", restore);
restore();
