// What is shown around the ad: its heading, its row, what is under the cursor, and the progress.

import { byId, element, phrase } from "./dom.js";
import { isSuggestion } from "./editor.js";

// With fewer tagged ads, the rows would only disappoint.
const FEWEST_TO_EXTRACT = 10;
const number = (value) => value.toLocaleString(document.documentElement.lang);

export function showAd(ad) {
  byId("tagging").hidden = !ad;
  byId("ad-title").textContent = ad ? phrase("ad", { number: number(ad.number) }) : "";
  byId("ad-state").hidden = !ad || ad.state === "new";
  byId("ad-blind").hidden = !ad?.blind || ad.state !== "new";
  if (!ad) return;
  byId("ad-state").textContent = phrase(`state-${ad.state}`);
  byId("ad-unchecked").hidden = !ad.unchecked.length;
  byId("ad-unchecked").textContent = phrase("unchecked", { names: ad.unchecked.join(", ") });
  byId("ad-note").hidden = !ad.note;
  byId("ad-note").textContent = ad.note;
  byId("ad-fields").textContent = byId("ad-fields").title = ad.fields;
  showRow(ad.row ?? []);
}

export function showRow(cells) {
  const shown = cells.map(({ name, colour, value, raw, flag }) => {
    const cell = element("div", `cell colour-${colour}`, element("dt", "", name), element("dd", "", value));
    cell.title = raw;
    if (flag) cell.lastChild.append(element("small", "", flag));
    return cell;
  });
  byId("row").replaceChildren(...shown);
  byId("row-empty").hidden = cells.length > 0;
}

/** Says in words what colour and line style show, and gives the attribute's guideline. */
export function showCursor(editor, attributes) {
  const [span] = editor.targets;
  const words = editor.textOf(span ?? editor.selection);
  const parts = [element("q", "clip", words)];
  if (span) {
    parts.push(element("span", "strong", attributes.describe(span)), attributes.get(span.attribute).guideline ?? "");
  } else {
    parts.push(phrase(attributes.list.length ? "how-to-tag" : "first-attribute"));
  }
  byId("cursor").replaceChildren(...parts);
  const caption = editor.spans.some(isSuggestion) ? "accept-and-save" : "save";
  byId("save-caption").textContent = phrase(editor.ad.state === "flagged" ? "save-flagged" : caption);
  byId("no-attributes").hidden = attributes.list.length > 0;
}

export function showProgress({ done, goal, quality, model, has_unchecked }) {
  byId("progress-text").textContent = phrase("progress", { done: number(done), goal: number(goal) });
  Object.assign(byId("progress"), { max: Math.max(goal, 1), value: done });
  byId("goal-reached").hidden = done < goal;
  byId("quality").textContent = quality;
  byId("about-f1").hidden = !quality;
  byId("onward").hidden = done < Math.min(goal, FEWEST_TO_EXTRACT);
  byId("model-state").textContent = model;
  byId("has-unchecked").hidden = !has_unchecked;
}

export function showSought({ attributes, sought }) {
  const menu = byId("sought");
  if (!menu || document.activeElement === menu) return;
  menu.replaceChildren(new Option(phrase("anything"), ""), ...attributes.map(({ id, name }) => new Option(name, id)));
  menu.value = sought ?? "";
}

/** `drafts` are those of the other ads that were changed in this tab. */
export function showSaving(outbox, isChanged, drafts) {
  const count = outbox.waiting.length;
  const held = count > 0 && outbox.trouble;
  byId("held").hidden = !held;
  if (held) byId("held").textContent = `${outbox.trouble.message} ${phrase("held", { count })}`;
  if (drafts.length) {
    const links = drafts.flatMap((draft) => [" ", linkTo(draft)]);
    byId("saving").replaceChildren(phrase("others-not-saved"), ...links);
  } else {
    byId("saving").textContent = phrase(isChanged ? "not-saved" : count ? "saving" : "saved");
  }
}

function linkTo(draft) {
  const link = element("a", "", phrase("ad", { number: number(draft.number) }));
  link.href = `?ad=${draft.id}`;
  return link;
}
