// On a project's other pages, sends the saves that the tagger could not. Any that needs a person waits for it.

import { post } from "../labelwright/requests.js";
import { toast } from "../labelwright/toasts.js";
import { Saves } from "./storage.js";

const RETRY_MS = 2000;
const notice = document.getElementById("unsent");
const saves = new Saves(notice.dataset.storage);
let sending = false;
let retry = null;

async function send() {
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  let sent = false;
  for (const save of saves.waiting) {
    const response = await post(notice.dataset.url, save).catch(() => null);
    if (!response || response.status >= 500) retry = setTimeout(send, RETRY_MS);
    if (!response?.ok) break;
    saves.remove(save.revision);
    sent = true;
  }
  sending = false;
  notice.hidden = !saves.waiting.length;
  if (!sent) return;
  if (notice.hidden) toast(notice.dataset.sent, "success");
  document.body.dispatchEvent(new Event("table-changed"));
}

if (!document.getElementById("tagging")) {
  // Not at once: until the page has loaded, its table does not hear of a change.
  for (const name of ["online", "focus", "pageshow"]) window.addEventListener(name, send);
}
