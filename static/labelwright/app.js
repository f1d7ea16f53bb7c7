// What every page loads. Dialogs and menus are the browser's own, and need only this glue.

import "./dropzone.js";
import "./keys.js";
import "./repeats.js";
import "./requests.js";
import { toast } from "./toasts.js";

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  closeMenus(opener || target.matches("[hx-get], [hx-post]") ? null : target);
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));

// The browser cannot point at a mistake that is folded away, and would say nothing.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

// A menu moves sideways as far as it must to stay in the window.
document.addEventListener("toggle", ({ target }) => {
  if (!target.matches("details.menu[open]")) return;
  const items = target.querySelector(".menu-items");
  items.style.translate = "";
  const { left, right } = items.getBoundingClientRect();
  items.style.translate = `${Math.max(8 - left, Math.min(0, document.documentElement.clientWidth - 8 - right))}px`;
}, true);

document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// Content that htmx puts into a dialog opens it.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches("dialog:not([open])")) target.showModal();
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copies]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copies);
  field.select();
  // The clipboard API exists only on HTTPS and loopback.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  toast(button.dataset.copied);
});
