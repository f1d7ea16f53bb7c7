// Completes a name box. A completion is put into the box, so what the box shows is what Enter saves.

const SHOWN = 6;
const list = document.getElementById("completions");
let box = null;
let place = -1;

const wordsOf = (name) =>
  name.normalize("NFD").replace(/\p{M}/gu, "").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().split(/[\s_]+/);

/** Those that begin with the text, then those with a later word that does, each in the order given. */
function matching(text, names) {
  const typed = wordsOf(text.trim()).join("");
  const start = (name) => wordsOf(name).findIndex((_, at, words) => words.slice(at).join("").startsWith(typed));
  const found = [...new Set(names)].filter((name) => typed && name !== text && start(name) >= 0);
  return found.sort((one, other) => Math.sign(start(one)) - Math.sign(start(other))).slice(0, SHOWN);
}

export function closeCompletions() {
  list.hidden = true;
  box?.setAttribute("aria-expanded", "false");
  box?.removeAttribute("aria-activedescendant");
  box = null;
}

export function complete(field, names) {
  closeCompletions();
  const found = matching(field.value, names);
  if (!found.length) return;
  [box, place] = [field, -1];
  const option = (name, at) =>
    Object.assign(document.createElement("li"), { id: `completion-${at}`, role: "option", textContent: name });
  list.replaceChildren(...found.map(option));
  // Above the box, so that it never covers the Approve button.
  const { left, top, width } = box.getBoundingClientRect();
  Object.assign(list.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px`, minWidth: `${width}px` });
  list.hidden = false;
  box.setAttribute("aria-expanded", "true");
}

function take(at) {
  place = (at + list.children.length) % list.children.length;
  [...list.children].forEach((option, own) => (option.ariaSelected = own === place));
  box.value = list.children[place].textContent;
  box.setAttribute("aria-activedescendant", list.children[place].id);
}

document.addEventListener("keydown", (event) => {
  if (event.target !== box || event.isComposing) return;
  if (event.key === "ArrowDown" || (event.key === "Tab" && !event.shiftKey && place < 0)) take(place + 1);
  else if (event.key === "ArrowUp") take(Math.max(place, 0) - 1);
  else return;
  event.preventDefault();
});
document.addEventListener("focusout", ({ target }) => target === box && closeCompletions());
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => {
  if (target === list) return;
  take([...list.children].indexOf(target));
  closeCompletions();
});
