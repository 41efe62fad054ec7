const END_KEPT = 9;

/** A string among the children is always text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets the colour that the style sheet uses within this element, by one of Grafana's names. */
export function tinted(target, color) {
  target.style.setProperty("--tint", `var(--${color})`);
  return target;
}

export function notice(text) {
  return element("p", { className: "notice" }, text);
}

/** Redraws within `target`, and gives the focus back to what has taken the place of the element that had it. */
export function refill(target, ...children) {
  const candidates = () => [...target.querySelectorAll("a, button, [tabindex]")];
  const had = document.activeElement;
  const place = candidates().indexOf(had);
  const isSame = (each) => each.href === had.href && each.textContent === had.textContent;
  target.replaceChildren(...children);
  if (place < 0) return;
  const now = candidates();
  const heir = now[place] && isSame(now[place]) ? now[place] : (now.find(isSame) ?? now[place] ?? now.at(-1));
  heir?.focus({ preventScroll: true });
}

/** An id that is cut short loses its middle, since ids often differ only at the end. */
export function cutInTheMiddle(text) {
  const letters = [...text];
  if (letters.length <= END_KEPT) return text;
  const id = element("span", { className: "id" }, element("span", {}, text));
  id.dataset.end = letters.slice(-END_KEPT).join("");
  return id;
}

export const byId = (id) => document.getElementById(id);
