// What one character knows.

import { h } from "../parts/dom.js";
import { count, languageOf, plain, t, whenOf } from "../parts/strings.js";

// Cool for what stays the same from one prompt to the next, and warm for what changes.
const HUES = {
  ...{ instructions: 280, rules: 255, person: 215, scene: 180, characters: 145, notes: 120 },
  ...{ summary: 95, lore: 75, history: 50, recalled: 15, private: 345, tools: 310 },
};

export function mindOf({ sections, prompt, summary, reply, recalled }, { name }, notes) {
  const tokens = sections.reduce((sum, [, size]) => sum + size, 0);
  const wasOpen = document.querySelector(".prompt[open]") !== null;
  return [
    part(t("why_title", { name }), reply && [reply.reason && h("p", null, t(`reason_${reply.reason}`)), quote(reply)], "not_spoken"),
    part(t("prompt_title", { count: count(tokens) }), [
      h("div.tokens", { "aria-hidden": "true" }, sections.map(([key, size]) => swatch(key, size))),
      h("ul.legend", null, sections.map(legendRow)),
      h("details.prompt", { open: wasOpen }, h("summary", null, t("whole_prompt")), h("pre", { tabindex: 0 }, prompt)),
    ]),
    part(t("section_summary"), summary && prose(summary), "no_summary"),
    part(t("section_recalled"), recalled.length && recalled.map(quote), "nothing_recalled"),
    notes.length && part(t("section_notes"), h("ol", null, notes.map((note) => h("li", null, note)))),
  ];
}

const part = (title, content, empty) => [h("h2", null, title), content || h("p.hint", null, t(empty))];
const prose = (text) => h("p.prose", { lang: languageOf(text) }, text);

function quote({ author, at, text }) {
  return h("blockquote", null, h("small", null, `${author} · ${whenOf(at)}`), prose(plain(text)));
}

function swatch(key, size = 0) {
  const element = h("i.swatch");
  element.style.setProperty("--hue", HUES[key] ?? 225);
  element.style.flexGrow = size;
  return element;
}

function legendRow([key, size]) {
  return h("li", null, swatch(key), t(`section_${key.replace(" ", "_")}`, {}, key), h("span", null, count(size)));
}
