// The table page's dialogs: closing after a change, ordering columns, and fetching a file once it is made.

import { holdKeys } from "../labelwright/keys.js";
import { toast } from "../labelwright/toasts.js";

const dialog = document.getElementById("dialog");

document.addEventListener("table-changed", () => dialog.querySelector("[data-stays-open]") || dialog.close());

// Of two dialogs that were asked for, the later one opens. Keys wait for it.
let opening = null;
document.addEventListener("htmx:beforeSend", ({ detail: { target, xhr, requestConfig } }) => {
  if (!target.matches("dialog") || requestConfig.verb !== "get") return;
  opening?.abort();
  opening = xhr;
  holdKeys(new Promise((resolve) => xhr.addEventListener("loadend", resolve)), { arrows: true });
});

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  const hasChanged = dialog.querySelector("[data-changes-table]");
  dialog.replaceChildren();
  if (hasChanged) htmx.trigger(document.body, "table-changed");
});

dialog.addEventListener("click", ({ target }) => {
  const { move, keep } = target.dataset;
  const item = target.closest("li");
  // The neighbour moves, since moving an element takes the focus from it.
  if (move === "up" && item.previousElementSibling) item.after(item.previousElementSibling);
  if (move === "down" && item.nextElementSibling) item.before(item.nextElementSibling);
  if (keep) dialog.querySelectorAll(".column-list [type=checkbox]").forEach((box) => (box.checked = keep === "all"));
});

// Empty fields stay out of the address, which a wide table would otherwise overflow.
dialog.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (/^(name|from|to):/.test(name) && !value) formData.delete(name);
  }
}, true);

// Enter in a table's name must not start an export into a database.
document.getElementById("download").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});

// Only the exports that this tab started download by themselves, and each once.
const awaited = new Set();
document.addEventListener("exports-changed", ({ detail: { started } }) => started && awaited.add(started));
document.addEventListener("htmx:afterSettle", () => {
  for (const id of awaited) {
    const item = document.querySelector(`[data-export="${id}"]`);
    if (!item) continue;
    awaited.delete(id);
    item.querySelector("a")?.click();
    toast(item.querySelector("[data-summary]").textContent.replace(/\s+/g, " "));
    for (const notice of item.querySelectorAll("[data-notice]")) toast(notice.textContent.trim(), "warning");
  }
});
