// Hundreds of menus can share one list: <select data-options="ID"> takes the options of <template id="ID">.
// It comes with its chosen option, and gets the rest when it is first used.

export function fill(menu) {
  const list = document.getElementById(menu.dataset.options);
  if (!list) return;
  const chosen = menu.value;
  const shared = [...list.content.cloneNode(true).children];
  const values = new Set(shared.map((option) => option.value));
  menu.replaceChildren(...[...menu.options].filter((option) => !values.has(option.value)), ...shared);
  menu.value = chosen;
  delete menu.dataset.options;
}

// Safari opens a menu without focusing it.
for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => target.matches?.("select[data-options]") && fill(target));
}
