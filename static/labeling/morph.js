// Makes an element's content like another's, in place. Focus, typed text and open menus therefore stay.

function copyAttributes(element, fresh) {
  const isKept = (name) => name === "open" || name === "style" || name === "aria-expanded";
  for (const { name } of [...element.attributes]) {
    if (!fresh.hasAttribute(name) && !isKept(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value && !isKept(name)) element.setAttribute(name, value);
  }
}

/** Leaves as they are the elements that match the selector `kept`. */
export function morph(parent, fresh, kept) {
  const idOf = (node) => node.getAttribute?.("id");
  const unused = [...parent.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const place = unused.findIndex((old) => old.nodeName === child.nodeName && idOf(old) === idOf(child));
    return place < 0 ? child : update(unused.splice(place, 1)[0], child, kept);
  });
  unused.forEach((node) => node.remove());
  // An element that is moved loses its focus, so only what is out of order moves.
  children.forEach((child, place) => {
    const isAhead = child.parentNode === parent && child.nodeType === Node.ELEMENT_NODE;
    while (isAhead && parent.childNodes[place] !== child) parent.childNodes[place].remove();
    if (parent.childNodes[place] !== child) parent.insertBefore(child, parent.childNodes[place] ?? null);
  });
}

function update(node, fresh, kept) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  } else if (!node.matches(kept)) {
    copyAttributes(node, fresh);
    morph(node, fresh, kept);
  }
  return node;
}
