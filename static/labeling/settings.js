// Saves each setting as it changes, so leaving the page loses none.

import { post } from "../labelwright/requests.js";
import { toast } from "../labelwright/toasts.js";

const form = document.getElementById("settings");
const unsent = new Set();
let sending = Promise.resolve();

async function send(field) {
  if (!unsent.delete(field)) return;
  const value = field.type === "checkbox" ? field.checked : field.value;
  const body = new URLSearchParams({ name: field.name, value });
  const response = await post(form.dataset.savesTo, body, { keepalive: true }).catch(() => null);
  if (response?.ok) return toast(form.dataset.saved, "success");
  unsent.add(field);
  toast(response?.status === 422 ? await response.text() : document.body.dataset.unreachable, "error");
}

function sendAll() {
  sending = sending.then(() => Promise.all([...unsent].filter((field) => field.validity.valid).map(send)));
  return sending;
}

form.addEventListener("input", ({ target }) => unsent.add(target));
form.addEventListener("change", ({ target }) => target.reportValidity() && sendAll());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await sendAll();
  if (!unsent.size) form.submit();
});
window.addEventListener("pagehide", () => [...unsent].filter((field) => field.validity.valid).forEach(send));
