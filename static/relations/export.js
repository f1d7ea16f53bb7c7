// The export page: ordering columns, keeping the URL short, and fetching a file once it is made.

import { toast } from "../labelwright/toasts.js";

const form = document.getElementById("export");
const list = document.getElementById("columns");
const changed = () => form.dispatchEvent(new Event("input"));

function move(item, direction) {
  // The neighbour moves, since moving an element takes the focus from it.
  const neighbour = direction === "up" ? item.previousElementSibling : item.nextElementSibling;
  if (!neighbour) return;
  item[direction === "up" ? "after" : "before"](neighbour);
  item.scrollIntoView({ block: "nearest" });
  changed();
}

form.addEventListener("click", ({ target }) => {
  const { move: direction, keep } = target.dataset;
  if (direction) move(target.closest("li"), direction);
  if (keep) {
    for (const box of list.querySelectorAll("[type=checkbox]")) box.checked = keep === "all";
    changed();
  }
});

form.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && target.matches("input")) {
    // Enter ends the typing. It must not start an export, least of all into a database.
    event.preventDefault();
    target.blur();
    target.closest("[data-item]")?.focus();
  } else if (key.startsWith("Arrow") && target.matches(".table-scroll")) {
    event.stopPropagation(); // Here the arrows scroll the rows, and do not walk the columns.
  } else if (key === "d" && target.name === "format" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  }
});

// Only what differs from the defaults goes into the URL, which a wide table would otherwise overflow.
document.getElementById("preview").addEventListener("htmx:configRequest", ({ detail: { formData } }) => {
  let untouched = true;
  for (const [place, item] of [...list.children].entries()) {
    const [box, name] = item.querySelectorAll("input");
    if (name.value === box.value) formData.delete(name.name);
    untouched &&= box.checked && name.value === box.value && Number(item.dataset.place) === place;
  }
  if (untouched) formData.delete("column");
  if (formData.get("rows") === "approved") formData.delete("min_confidence");
  formData.delete("rows");
  if (formData.get("format") !== "postgres") ["connection", "table", "append"].forEach((name) => formData.delete(name));
});

// Only the exports that this tab started download by themselves, and each once.
const awaited = new Set();
document.addEventListener("exports-changed", ({ detail: { started } }) => started && awaited.add(started));
document.getElementById("finished").addEventListener("htmx:afterSettle", () => {
  for (const id of awaited) {
    const item = document.querySelector(`[data-export="${id}"]`);
    if (!item) continue;
    awaited.delete(id);
    item.querySelector("a")?.click();
    const notices = [...item.querySelectorAll("[data-notice]")];
    toast(item.querySelector("[data-summary]").innerText);
    for (const notice of notices) toast(notice.innerText.trim(), "warning");
  }
});
