// A reply's translation, explanation and readings. Each is fetched once, and then only shown or hidden.

import { call, read } from "../chat/room.js";
import { $, button, h } from "../parts/dom.js";
import { plain, t } from "../parts/strings.js";
import { rangeIn, textOf } from "./text.js";

const WITH_READINGS = ["ja", "ko"];
const DENSE_LETTERS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

export function aidsFor(node, id, { language, native }) {
  const note = (kind) => async () => {
    const { text } = await call("POST", `/messages/${id}/${kind}`);
    return [$(".bubble", node).appendChild(h(`p.aid.${kind}`, { lang: native, dir: "auto" }, plain(text)))];
  };
  const readings = async () => annotate($(".text", node), await read(`/messages/${id}/reading`));
  return h(
    "span.aids",
    null,
    toggle("translate", note("translation")),
    toggle("explain", note("explanation")),
    WITH_READINGS.includes(language) && toggle("reading", readings),
  );
}

/** `make` adds some elements to the page, and returns them. */
function toggle(key, make) {
  let made;
  const control = button("", async () => {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      made ??= await make();
    } finally {
      control.ariaBusy = null;
    }
    const wasShown = control.ariaPressed === "true";
    control.ariaPressed = !wasShown;
    for (const each of made) each.hidden = wasShown;
  }, t(key));
  control.ariaPressed = false;
  return control;
}

/** The readings are of the line as it was written, so their words are looked for among its formatting. */
function annotate(element, rubies) {
  const [text, places] = [textOf(element), []];
  let from = 0;
  for (const { text: written, reading } of rubies) {
    for (const part of reading ? [written] : (written.match(DENSE_LETTERS) ?? [])) {
      const start = text.indexOf(part, from);
      if (start < 0) continue;
      from = start + part.length;
      if (reading) places.push({ start, end: from, reading });
    }
  }
  return places.map(({ start, end, reading }) => {
    const range = rangeIn(element, start, end);
    const ruby = h("ruby", null, range.extractContents(), h("rt", null, reading));
    range.insertNode(ruby);
    return ruby.lastChild;
  });
}
