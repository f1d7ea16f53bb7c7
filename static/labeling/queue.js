// Sends the board's requests one at a time, in the order in which they were made.

import { post } from "../labelwright/requests.js";
import { toast } from "../labelwright/toasts.js";

const RETRY_MS = 2000;
let last = Promise.resolve();
let unsaved = 0;

/** Runs `work` when all earlier work has ended. While a change waits, the page is not left. */
export function inTurn(work, { isChange = true } = {}) {
  unsaved += isChange;
  const done = last.then(work).finally(() => (unsaved -= isChange));
  last = done.catch(() => {});
  return done;
}

/** Resolves to the new board, or to null for a refusal. One that `isRepeatable` is sent until it arrives. */
export async function save(url, fields, { isRepeatable = true } = {}) {
  const body = new URLSearchParams(fields);
  const response = await post(url, body, { headers: { "HX-Request": "true" } }).catch(() => null);
  if (response?.ok) {
    const { toasts } = JSON.parse(response.headers.get("HX-Trigger") ?? "{}");
    toasts?.toasts.forEach(({ text, level }) => toast(text, level));
    return response.text();
  }
  const isText = response?.headers.get("Content-Type")?.startsWith("text/plain");
  if (response?.status !== 401) toast(isText ? await response.text() : document.body.dataset.unreachable, "error");
  const mayPass = !response || response.status === 401 || response.status > 500;
  if (!mayPass || !isRepeatable) return null;
  await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  return save(url, fields);
}

function afterSaving(event, again) {
  if (!unsaved || event.defaultPrevented) return;
  event.preventDefault();
  last.then(again);
}

window.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (link && !event.ctrlKey && !event.metaKey) afterSaving(event, () => location.assign(link.href));
});
window.addEventListener("submit", (event) => {
  if (event.target.method === "post") afterSaving(event, () => event.target.requestSubmit(event.submitter));
});
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
