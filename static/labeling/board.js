// The board of a table's columns. A decision is taken as the screen shows it, and is shown at once.
// The server's answers, which rank the other columns again, are laid over the board as they come.

import { holdKeys, select } from "../labelwright/keys.js";
import { closeCompletions, complete } from "./completion.js";
import { morph } from "./morph.js";
import { inTurn, save } from "./queue.js";

const board = document.getElementById("review");
const dialog = document.getElementById("header");
const headerForm = document.getElementById("header-form");
const state = () => JSON.parse(document.getElementById("board").textContent);
const cards = () => [...board.querySelectorAll(".column")];
const boxOf = (card) => card.querySelector("[name=name]");
const isDecided = (card) => card.matches(".approved, .ignored");
const onPage = (url) => `${url}?page=${state().page}`;
const unanswered = new Map();
let released = Promise.resolve();

// Between a press and its release nothing may change, or the click would land on another name.
board.addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel", "contextmenu"]) {
      window.addEventListener(type, () => setTimeout(resolve), { once: true });
    }
  });
});

async function show(html, { answered } = {}) {
  await released;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  if (answered) {
    answered.dataset.version = fresh.getElementById(answered.id)?.dataset.version ?? answered.dataset.version;
    unanswered.set(answered, unanswered.get(answered) - 1);
    answered.toggleAttribute("data-saving", unanswered.get(answered) > 0);
  }
  const [current, page] = [board.querySelector(".current"), state().page];
  morph(board, fresh, "[hx-preserve], [data-saving]");
  window.htmx.process(board);
  current?.classList.add("current");
  if (state().page !== page) history.replaceState(null, "", onPage(location.pathname));
  if (board.querySelector("[data-saving]")) document.getElementById("undo")?.removeAttribute("disabled");
  const wanted = board.querySelector("[data-autofocus]");
  wanted?.removeAttribute("data-autofocus");
  if (wanted && !document.querySelector("dialog[open]") && !document.activeElement.matches("input")) select(wanted);
}

async function load(query, options) {
  const url = `${onPage(location.pathname)}&${new URLSearchParams(query)}`;
  const response = await fetch(url, { headers: { "HX-Request": "true" } }).catch(() => null);
  if (response?.status === 200) await show(await response.text(), options);
}

function turnPage(query) {
  holdKeys(inTurn(() => load(query), { isChange: false }), { arrows: true });
}

function moveOn(card, { scrolls }) {
  const all = cards();
  const later = all.slice(all.indexOf(card) + 1).find((each) => !isDecided(each));
  const elsewhere = state().undecided.filter((number) => !document.getElementById(`column-${number}`));
  if (!later && elsewhere.length && scrolls) return turnPage({ after: card.dataset.number });
  const next = later ?? all.find((each) => !isDecided(each)) ?? card;
  if (scrolls) select(next);
  else next.focus({ preventScroll: true });
}

function decide(card, action, name, { scrolls }) {
  const typed = boxOf(card).value;
  const followsOwn = card.hasAttribute("data-saving");
  const seen = card.dataset.version;
  unanswered.set(card, (unanswered.get(card) ?? 0) + 1);
  card.toggleAttribute("data-saving", true);
  card.classList.toggle("approved", action === "name");
  card.classList.toggle("ignored", action === "ignore");
  const headings = { name, ignore: board.dataset.ignored, reopen: card.dataset.proposed };
  card.querySelector(".name").textContent = headings[action];
  card.querySelector(".badge")?.remove();
  document.getElementById("undo").disabled = false;
  if (action !== "reopen") boxOf(card).value = "";
  closeCompletions();
  inTurn(async () => {
    const version = followsOwn ? card.dataset.version : seen;
    const html = await save(onPage(`${card.dataset.url}${action}/`), { name, version });
    if (html) return show(html, { answered: card });
    boxOf(card).value ||= typed;
    return load({}, { answered: card });
  });
  if (action === "reopen") card.focus({ preventScroll: true });
  else moveOn(card, { scrolls });
}

/** The screen cannot know what such a change brings, so keys wait for it. Resolves to whether it was made. */
function changeTable(url, fields, options) {
  const done = inTurn(async () => {
    const html = await save(onPage(url), fields(), options);
    await (html ? show(html) : load({}));
    return Boolean(html);
  });
  holdKeys(done, { arrows: true });
  return done;
}

function approveConfident(button) {
  const busy = cards().filter((card) => isDecided(card) || boxOf(card).value.trim());
  const shown = Object.entries(state().confident).filter(([id]) => !busy.some((card) => card.dataset.id === id));
  changeTable(button.dataset.url, () => ({ shown: JSON.stringify(shown) }));
}

board.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const card = button?.closest(".column");
  if (button?.id === "undo") changeTable(button.dataset.url, () => ({}), { isRepeatable: false });
  if (button?.id === "approve-confident") approveConfident(button);
  if (!card || !button.matches(".approve, [data-decides]")) return;
  event.preventDefault();
  const action = button.dataset.decides ?? "name";
  const name = button.value || boxOf(card).value.trim() || (isDecided(card) ? "" : card.dataset.proposed);
  // The second click of two lands on the button that has taken the first one's place.
  if (event.detail > 1 || (action === "reopen" && !isDecided(card)) || (action === "name" && !name)) return;
  decide(card, action, name, { scrolls: !event.detail });
});

board.addEventListener("submit", (event) => {
  if (!event.target.matches(".actions")) return;
  event.preventDefault();
  event.target.querySelector(".approve").click();
});

board.addEventListener("input", ({ target }) => {
  const card = target.closest(".column");
  if (!card) return;
  const candidates = [...card.querySelectorAll(".candidate")].map((each) => each.value);
  complete(target, [...candidates, ...state().completions]);
});

board.addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 } [event.key];
  const number = Number(event.target.dataset.number) + step;
  if (number >= 1 && number <= state().width && !document.getElementById(`column-${number}`)) {
    event.preventDefault();
    turnPage({ column: number });
  }
});

// A line with a name for each column is a header, even in a name box.
document.addEventListener("paste", (event) => {
  const line = event.clipboardData.getData("text/plain");
  const names = line.trim().split(/[\t,;|\n]/).length;
  const isHeader = event.target.matches("input") ? names >= Math.max(state().width, 3) : names > 1;
  if (!isHeader || event.target.closest("dialog, #about")) return;
  event.preventDefault();
  headerForm.line.value = line;
  dialog.showModal();
});
headerForm.line.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  headerForm.requestSubmit();
});
headerForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  dialog.close();
  const fields = () => ({ line: headerForm.line.value, version: state().version });
  if (await changeTable(headerForm.action, fields)) headerForm.reset();
  else dialog.showModal();
});

let isRefreshing = false;
for (const type of ["job-progress", "job-finished"]) {
  document.body.addEventListener(type, () => {
    if (isRefreshing) return;
    isRefreshing = true;
    inTurn(() => {
      isRefreshing = false;
      // Until the first columns arrive, the keyboard has nowhere to be.
      return load({ revision: state().revision, ...(cards().length ? {} : { after: 0 }) });
    }, { isChange: false });
  });
}
window.addEventListener("beforeunload", (event) => cards().some((card) => boxOf(card).value) && event.preventDefault());
