// Small helpers for the page. Users' text only ever enters it as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A sentence from the template, where it is translated, with each {name} filled in. */
export function phrase(name, values = {}) {
  const text = byId("phrases").content.querySelector(`[data-name="${name}"]`).textContent;
  return text.replace(/\{(\w+)\}/g, (_, key) => values[key]);
}
