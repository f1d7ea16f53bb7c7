// Keys that set a field's menu, the record dialog, and the target form's next blank line.

function pick(field, value) {
  const menu = field.querySelector("select:enabled");
  if (!menu || value === undefined) return;
  menu.value = value;
  menu.dispatchEvent(new Event("picked"));
}

document.addEventListener("click", ({ target }) => {
  const runnerUp = target.closest(".runner-up");
  if (!runnerUp) return;
  const field = runnerUp.closest(".site-field");
  pick(field, runnerUp.dataset.column);
  field.focus();
});

document.addEventListener("keydown", (event) => {
  const field = document.querySelector(".site-field.current");
  const busy = event.target.matches("input, select, textarea") || document.querySelector("dialog[open]");
  if (!field || busy || event.ctrlKey || event.metaKey || event.altKey || !/^\d$/.test(event.key)) return;
  event.preventDefault();
  pick(field, field.querySelector("select").options[Number(event.key)]?.value);
});

document.addEventListener("record-corrected", () => document.getElementById("record").close());

document.addEventListener("input", ({ target }) => {
  const line = target.closest("#columns tbody tr:last-child");
  if (!line) return;
  const count = target.form.elements["form-TOTAL_FORMS"];
  const blank = target.form.querySelector("template").innerHTML;
  line.insertAdjacentHTML("afterend", blank.replaceAll("__prefix__", count.value++));
});
