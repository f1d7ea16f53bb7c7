// Keeps a form from being sent twice. The server would not act again (web/repeats.py), but the browser would
// drop the first answer, which may hold a token that is shown only once.

const FORM_ID = "form_id";
const POSTS = "button[hx-post], form:is([method=post], [hx-post]) button:not([type=button])";
// A page that has not come by then may have been stopped, or is a download.
const WAITING_FOR_A_PAGE_MS = 10_000;
const SECOND_PRESS_MS = 1000;

function contentOf(formData) {
  const fields = [...formData].filter(([name]) => name !== FORM_ID && name !== "csrfmiddlewaretoken");
  return JSON.stringify(fields.map(([name, value]) => [name, value.name ?? value, value.size]));
}

// The second click of a double click may land on another button, such as the answer to the next question.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest(POSTS)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

let submitted = null;
window.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  const content = contentOf(new FormData(form, event.submitter));
  const isWaiting = submitted && !submitted.event.defaultPrevented &&
    event.timeStamp - submitted.event.timeStamp < WAITING_FOR_A_PAGE_MS;
  if (isWaiting && submitted.event.target === form && submitted.content === content) event.preventDefault();
  else submitted = { event, content };
});
window.addEventListener("pageshow", () => (submitted = null));

let saved = null;
document.addEventListener("htmx:configRequest", (event) => {
  const { elt, formData, triggeringEvent } = event.detail;
  // A preview changes nothing, so the server need not remember it.
  if (triggeringEvent?.type !== "submit") return formData.delete(FORM_ID);
  const isRecent = saved?.form === elt && performance.now() - saved.at < SECOND_PRESS_MS;
  if (isRecent && saved.content === contentOf(formData)) event.preventDefault();
});

// A form that stays on the page may be meant again. One that got no answer keeps its id, so a retry is safe.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr, requestConfig } }) => {
  if (requestConfig.verb !== "post") return;
  saved = xhr.status < 400 ? { form: elt, content: contentOf(requestConfig.formData), at: performance.now() } : null;
  const field = elt.elements?.[FORM_ID];
  if (field && xhr.status < 500) field.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
});
