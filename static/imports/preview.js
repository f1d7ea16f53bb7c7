// Files are accepted as they are shown: only once the last changed option is stored, and not while all wait.

import "../labelwright/options.js";

const form = document.getElementById("accept");
let acceptAfterwards = false;

const isSending = () => document.querySelector("[data-preview] .htmx-request") !== null;

function update() {
  form.querySelector("button").disabled = !document.querySelector("[data-preview=ready]");
}

form.addEventListener("submit", (event) => {
  acceptAfterwards = isSending();
  if (acceptAfterwards) event.preventDefault();
}, true);

document.addEventListener("htmx:afterSettle", () => {
  update();
  if (acceptAfterwards && !isSending()) form.querySelector("button").click();
});

document.addEventListener("htmx:responseError", () => {
  acceptAfterwards = false;
});

update();
