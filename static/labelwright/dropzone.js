// A drop zone submits its form as soon as it has files, unless one is too large to be worth sending.

import { csrfToken } from "./requests.js";
import { toast } from "./toasts.js";

const WORTH_A_PROGRESS_BAR = 2_000_000;

document.addEventListener("change", ({ target }) => send(target));
// On a slow connection, a file can be chosen before this script has arrived.
window.addEventListener("load", () => document.querySelectorAll(".dropzone:not(.busy) input").forEach(send));

function send(input) {
  const zone = input.closest(".dropzone");
  if (!zone || !input.files.length) return;
  const refused = [...input.files].filter((file) => file.size > Number(input.dataset.mostBytes));
  for (const { name } of refused) toast(`${name}: ${input.dataset.refusal}`, "error");
  if (refused.length) {
    input.value = "";
    return;
  }
  if (!input.form.reportValidity()) return;
  zone.classList.add("busy");
  const large = [...input.files].reduce((bytes, file) => bytes + file.size, 0) > WORTH_A_PROGRESS_BAR;
  if (large && !input.form.matches("[hx-post]")) sendWithProgress(input.form, zone);
  else input.form.requestSubmit();
}

function showProgress(zone, { loaded, total }) {
  if (zone && total) zone.querySelector("progress").value = loaded / total;
}

function sendWithProgress(form, zone) {
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", csrfToken());
  const request = new XMLHttpRequest();
  request.open("POST", form.getAttribute("action") ?? location.href);
  request.setRequestHeader("X-Upload", "1");
  request.upload.addEventListener("progress", (event) => showProgress(zone, event));
  request.addEventListener("loadend", () => {
    const next = request.getResponseHeader("HX-Redirect");
    // Any other reply is a page, which only a plain submission can show.
    if (next) location.assign(next);
    else form.requestSubmit();
  });
  request.send(body);
}

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  showProgress(target.querySelector(".dropzone.busy"), detail);
});

for (const type of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(type, ({ target }) => {
    target.closest?.(".dropzone")?.classList.toggle("over", type === "dragenter");
  });
}

// A file dropped beside the zone would make the browser leave the page to show it.
const missesZone = (event) => event.dataTransfer.types.includes("Files") && !event.target.matches?.("input");
document.addEventListener("dragover", (event) => missesZone(event) && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!missesZone(event)) return;
  event.preventDefault();
  const inputs = document.querySelectorAll(".dropzone input");
  if (inputs.length !== 1) return;
  inputs[0].files = event.dataTransfer.files;
  inputs[0].dispatchEvent(new Event("change", { bubbles: true }));
});

document.addEventListener("htmx:afterRequest", ({ target }) => {
  for (const zone of target.querySelectorAll(".dropzone.busy")) {
    zone.classList.remove("busy");
    zone.querySelector("input").value = "";
  }
});
