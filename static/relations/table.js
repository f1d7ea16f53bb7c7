// The table page: the panel follows the focused cell, and one key goes from flag to flag.

import { holdKeys, select } from "../labelwright/keys.js";
import "../labelwright/options.js"; // For a row's source, which opens in a dialog.

const panel = document.getElementById("cell");
const hint = panel?.firstElementChild;
const current = () => document.querySelector("td[data-item].current");
const withMore = (url, more) => `${url}&${new URLSearchParams(more)}`;
let shown = null;
let loading = false;
let saving = null;

function place(cell) {
  const [, row, column] = cell.id.split("_");
  return { row, of: `@${column}` };
}

async function load() {
  while (current() && current() !== shown) {
    shown = current();
    // What is still there is another cell's. A save must stay in the page until it is answered.
    for (const control of panel.querySelectorAll("button, input, textarea")) control.disabled = true;
    await saving;
    const url = withMore(document.getElementById("table").dataset.cellUrl, place(shown));
    await htmx.ajax("GET", url, { source: panel, target: panel });
  }
}

// Keys such as 1 and Enter are for the panel, so they wait until it is the focused cell's.
function follow() {
  if (loading || !panel || current() === shown) return;
  if (!current()) {
    shown = null;
    return panel.replaceChildren(hint);
  }
  loading = true;
  holdKeys(load().finally(() => (loading = false)));
}

function nextFlagged() {
  const from = current();
  const isLater = (cell) => !from || from.compareDocumentPosition(cell) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = [...document.querySelectorAll("td.walked")].find(isLater);
  if (next) return select(next);
  const table = document.getElementById("table");
  const last = [...table.querySelectorAll("td[data-item]")].at(-1);
  const url = withMore(table.dataset.nextUrl, { after: place(last).row });
  holdKeys(htmx.ajax("GET", url, { source: table, target: table, swap: "outerHTML" }), { arrows: true });
}

document.addEventListener("focusin", follow);
document.addEventListener("click", ({ target }) => target.closest("#next-flagged") && nextFlagged());
document.addEventListener("dblclick", ({ target }) => {
  if (target.closest("td[data-item]")) panel.querySelector("textarea")?.select();
});

// New rows come in where the old ones were scrolled to. Other rows keep to the same columns.
let scrolled = null;
const scroller = () => document.querySelector("#table > .table-scroll");
document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target.id !== "table" || !scroller()) return;
  const isSame = detail.requestConfig.elt.id !== "choices" && !detail.requestConfig.path.includes("next-flagged");
  scrolled = { left: scroller().scrollLeft, top: isSame ? scroller().scrollTop : 0 };
});
document.addEventListener("htmx:afterSwap", () => {
  if (scrolled) scroller()?.scrollTo(scrolled);
  scrolled = null;
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  for (const text of target.querySelectorAll(".source-text")) {
    text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - text.clientHeight / 3;
  }
  follow();
});

panel?.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb !== "get") saving = new Promise((resolve) => xhr.addEventListener("loadend", resolve));
});
panel?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
follow();
