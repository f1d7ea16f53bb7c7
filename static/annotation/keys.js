// What each key does in the tagger. The letters here are those that attributes cannot have.

const COMMANDS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  Home: "first",
  End: "last",
  ",": "previousSpan",
  ".": "nextSpan",
  "/": "find",
  " ": "pick",
  "+": "pick",
  m: "switchRole",
  "[": "endLeft",
  "]": "endRight",
  "{": "startLeft",
  "}": "startRight",
  "=": "sameWords",
  "-": "cutWord",
  Backspace: "clear",
  "Shift Backspace": "clearAll",
  Delete: "clear",
  a: "accept",
  "Shift a": "acceptAll",
  z: "undo",
  "Shift z": "redo",
  Enter: "save",
  s: "skip",
  f: "flag",
  x: "nothing",
  "<": "back",
  Escape: "collapse",
};
const WITH_CONTROL = { z: "undo", "Shift z": "redo", y: "redo" };
// A held key must not run through the queue.
const ONCE = new Set(["save", "skip", "flag", "nothing", "back", "pick"]);

/** {command}, {attribute}, {} for a key to swallow, or null for one that is not the tagger's. */
export function meaningOf(event, attributes) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const among = (table) => (event.shiftKey && table[`Shift ${key}`]) || table[key];
  const composed = event.getModifierState("AltGraph") || (event.altKey && "[]{}".includes(key));
  if (event.altKey && !composed) return null;
  if ((event.ctrlKey || event.metaKey) && !composed) {
    return among(WITH_CONTROL) ? { command: among(WITH_CONTROL) } : null;
  }
  // Digits go by their place, since what Shift makes of them differs between keyboards.
  const digit = composed ? undefined : /^Digit(\d)$/.exec(event.code)?.[1];
  const attribute = attributes.withKey(digit ?? key);
  if (attribute) return { attribute };
  const command = among(COMMANDS);
  if (!command) return null;
  return event.repeat && ONCE.has(command) ? {} : { command };
}
