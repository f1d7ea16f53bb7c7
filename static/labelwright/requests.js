// Every request to the server: its CSRF token, and what the user is told when it fails.

import { toast } from "./toasts.js";

// Read each time, since signing in again in another tab changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )labelwright_csrf=([^;]+)/)?.[1] ?? "";

function showSignedOut(signedOut) {
  document.getElementById("signed-out")?.toggleAttribute("hidden", !signedOut);
}

/** Posts JSON, or a form's fields. Resolves to the Response whatever its status; rejects if there is none. */
export async function post(url, body, { headers, ...options } = {}) {
  const isForm = body instanceof URLSearchParams;
  const type = isForm ? "application/x-www-form-urlencoded" : "application/json";
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": type, "X-CSRFToken": csrfToken(), "X-Requested-With": "fetch", ...headers },
    body: isForm ? body : JSON.stringify(body),
    ...options,
  });
  showSignedOut(response.status === 401);
  return response;
}

// htmx drops a waiting request once its form is swapped out. So a form marked data-in-turn is read at its click.
let lastInTurn = Promise.resolve();
document.addEventListener("htmx:confirm", (event) => {
  const { elt, path, target, triggeringEvent } = event.detail;
  if (!elt.matches("form[data-in-turn]")) return;
  event.preventDefault();
  const values = Object.fromEntries(new FormData(elt, triggeringEvent.submitter));
  const send = () => window.htmx.ajax("POST", path, { target: `#${target.id}`, swap: "outerHTML", values });
  lastInTurn = lastInTurn.then(send).catch(() => {});
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
});

document.addEventListener("submit", ({ target }) => {
  const field = target.elements.csrfmiddlewaretoken;
  if (field && csrfToken()) field.value = csrfToken();
}, true);

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => showSignedOut(xhr.status === 401));

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401) return;
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(plain ? xhr.responseText : `${xhr.status} ${xhr.statusText}`, "error");
});

document.addEventListener("htmx:sendError", ({ target }) => {
  if (!target.matches("[data-poll]")) toast(document.body.dataset.unreachable, "error");
});
