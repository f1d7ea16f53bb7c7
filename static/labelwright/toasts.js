// Short messages at the foot of the window. A warning or an error stays until it is dismissed.

const tray = document.getElementById("toasts");
const stays = (toast) => toast.matches(".error, .warning");

function expire(toast) {
  if (!stays(toast)) setTimeout(() => toast.remove(), 4500);
}

export function toast(text, level = "info") {
  for (const old of [...tray.children]) {
    if (!stays(old) || old.textContent === text) old.remove();
  }
  const fresh = Object.assign(document.createElement("button"), {
    type: "button",
    className: `toast ${level}`,
    textContent: text,
  });
  tray.append(fresh);
  // Shown afresh as a popover, it lies above any open dialog.
  tray.hidePopover();
  tray.showPopover();
  expire(fresh);
}

tray.showPopover();
[...tray.children].forEach(expire);
tray.addEventListener("click", (event) => event.target.closest(".toast")?.remove());
document.addEventListener("keydown", (event) => event.key === "Escape" && tray.replaceChildren());
document.addEventListener("toasts", (event) => {
  for (const { text, level } of event.detail.toasts) toast(text, level);
});
