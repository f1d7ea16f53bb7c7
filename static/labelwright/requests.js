// Every request to the server: its CSRF token, and what the user is told when it fails.

import { toast } from "./toasts.js";

// Read each time, since signing in again in another tab changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )labelwright_csrf=([^;]+)/)?.[1] ?? "";

function showSignedOut(signedOut) {
  document.getElementById("signed-out")?.toggleAttribute("hidden", !signedOut);
}

/** Posts JSON. Resolves to the Response whatever its status; rejects if the server cannot be reached. */
export async function post(url, body, options = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Requested-With": "fetch" },
    body: JSON.stringify(body),
    ...options,
  });
  showSignedOut(response.status === 401);
  return response;
}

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
