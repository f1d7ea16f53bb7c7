// Buttons that set a field's menu, the record dialog, and the target form's next blank line.

import { fill } from "../labelwright/options.js";

// A button with a column sends the current field there, and moves on to the next.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-column], [data-keep]");
  const field = button && (button.closest(".site-field") ?? document.querySelector(".site-field.current"));
  if (!field) return;
  const menu = field.querySelector("select");
  fill(menu);
  menu.value = button.dataset.column ?? menu.value;
  menu.dispatchEvent(new Event("picked"));
  (field.nextElementSibling ?? field).focus();
});

// Letters typed into a menu must reach it at once, and not wait in keys.js for the first one's save.
document.addEventListener("keydown", (event) => {
  if (event.key.length === 1 && event.target.matches(".site-field select")) event.stopPropagation();
});

document.addEventListener("table-changed", () => document.getElementById("record")?.close());

document.addEventListener("input", ({ target }) => {
  const line = target.closest("#columns tbody tr:last-child");
  if (!line) return;
  const count = target.form.elements["form-TOTAL_FORMS"];
  const blank = target.form.querySelector("template").innerHTML;
  line.insertAdjacentHTML("afterend", blank.replaceAll("__prefix__", count.value++));
});
