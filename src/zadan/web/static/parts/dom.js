// Building elements. Strings always become text, never markup.

export const $ = (selector, root = document) => root.querySelector(selector);

/** `h("p.hint", {onclick}, "text")`. Attributes and children that are null or false are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes ?? {})) element.setAttribute(name, value);
  return fill(element, children);
}

export function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#icon-${name}` }));
}

export function button(classes, onclick, ...children) {
  return h(`button${classes}`, { type: "button", onclick }, children);
}

export function iconButton(name, label, onclick) {
  return h(`button.round.${name}`, { type: "button", "aria-label": label, title: label, onclick }, icon(name));
}

/** Redraws part of the page, and leaves the keyboard on the control that is in the same place. */
export function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("a, button, input, summary")];
  const focused = controls().indexOf(document.activeElement);
  fill(element, children);
  controls()[focused]?.focus({ preventScroll: true });
}
