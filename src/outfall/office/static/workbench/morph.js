// Makes part of the page like a fresh copy of it, without disturbing the focus, the caret or what is unfolded.

const alike = (one, other) => one.nodeName === other.nodeName && (one.id ?? "") === (other.id ?? "");

function copyAttributes(old, fresh) {
  const left = (name) =>
    (name === "open" && !fresh.hasAttribute("data-wrong")) || (name === "type" && old === document.activeElement);
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !left(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !left(name)) old.setAttribute(name, value);
  }
}

function copyChildren(old, fresh, keeps) {
  const wantedIds = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wantedIds.has(child.id)) child.remove();
  let here = old.firstChild;
  const dropHere = () => {
    const gone = here;
    here = here.nextSibling;
    gone.remove();
  };
  for (const wanted of [...fresh.childNodes]) {
    const known = wanted.id && [...old.children].find((child) => child.id === wanted.id);
    const ahead = known && here && here.compareDocumentPosition(known) & Node.DOCUMENT_POSITION_FOLLOWING;
    while (here && (ahead ? here !== known : here.nodeType === Node.TEXT_NODE && wanted.nodeType !== here.nodeType)) {
      dropHere();
    }
    if (here && alike(here, wanted)) {
      const next = here.nextSibling;
      morph(here, wanted, keeps);
      here = next;
    } else {
      old.insertBefore(wanted, here);
    }
  }
  while (here) dropHere();
}

// `keeps(control)` says whether a control holds something newer than the fresh copy does.
export function morph(old, fresh, keeps) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (old.nodeName === "svg") {
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  } else if (old.matches("input, select, textarea")) {
    const { value, checked } = keeps(old) ? old : fresh;
    copyAttributes(old, fresh);
    if (old.nodeName === "SELECT" && !old.isEqualNode(fresh)) copyChildren(old, fresh, keeps);
    if (old.type === "checkbox") old.checked = checked;
    else if (old.value !== value) old.value = value;
  } else {
    copyAttributes(old, fresh);
    copyChildren(old, fresh, keeps);
  }
}
