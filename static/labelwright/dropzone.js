// A drop zone submits its form as soon as it has files, unless one is too large to be worth sending.

import { toast } from "./toasts.js";

document.addEventListener("change", ({ target: input }) => {
  const zone = input.closest(".dropzone");
  if (!zone || !input.files.length) return;
  const refused = [...input.files].filter((file) => file.size > Number(input.dataset.mostBytes));
  for (const { name } of refused) toast(`${name}: ${input.dataset.refusal}`, "error");
  if (refused.length) {
    input.value = "";
    return;
  }
  if (input.form.reportValidity()) zone.classList.add("busy");
  input.form.requestSubmit();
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
