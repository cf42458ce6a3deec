// Characters' avatars and colours.

import { h } from "./dom.js";

const NAMED = {
  green: "#3f9c6b",
  magenta: "#c2599f",
  blue: "#4a7fd0",
  yellow: "#d39a2c",
  cyan: "#2c9fae",
  red: "#d2604f",
};
const SPARE = Object.values(NAMED);

export function colorOf({ color, name = "" }) {
  if (color?.startsWith("#")) return color;
  if (color) return NAMED[color.replace("bright_", "")] ?? "#808080";
  return SPARE[[...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % SPARE.length];
}

/** The style sheets keep only the hue of --tint, so that any colour can be read in both themes. */
export function tinted(element, face) {
  element.classList.add("tinted");
  element.style.setProperty("--tint", colorOf(face));
  return element;
}

export function avatar(face) {
  const content = face.picture ? h("img", { src: face.picture, alt: "" }) : face.emoji || [...face.name][0];
  return tinted(h("span.avatar", { "aria-hidden": "true" }, content), face);
}

export function huddle(faces) {
  const shown = faces.slice(0, 3);
  return h(`span.huddle.of-${shown.length}`, null, shown.map(avatar));
}
