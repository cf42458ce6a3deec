// Small things that several parts of practice show.

import { h, icon } from "../parts/dom.js";
import { count, language, t } from "../parts/strings.js";

const names = new Intl.DisplayNames(language, { type: "language" });

export const languageName = (code) => names.of(code);

export function correctionOf({ pieces, kind, reason }, practice) {
  // Screen readers seldom announce <del> and <ins>, so they get the corrected line instead.
  const piece = ({ old, new: fixed }) => (old === fixed ? old : [old && h("del", null, old), fixed && h("ins", null, fixed)]);
  return h(
    "div.correction",
    null,
    h("p.unseen", null, `${t("correction")}: `, h("span", { lang: practice.language }, pieces.map((each) => each.new))),
    h("p.diff", { lang: practice.language, dir: "auto", "aria-hidden": "true" }, pieces.map(piece)),
    h("p.reason", null, h("b", null, t(`mistake_${kind}`)), " ", h("span", { lang: practice.native }, reason)),
  );
}

export function goalsOf(goals, lang) {
  const row = ({ text, met_by }) =>
    h(
      met_by ? "li.met" : "li",
      null,
      icon(met_by ? "done" : "circle"),
      h("span", null, met_by && h("span.unseen", null, t("goal_met")), h("span", { lang }, text, met_by && h("q", null, met_by))),
    );
  return h("ul.goals", null, goals.map(row));
}

export function cardLine({ language: lang, front, reading, back }) {
  return h("p.card-line", null, h("b", { lang }, front), " ", reading && h("small", null, reading), " ", h("span", null, back));
}

/** `figures` maps the key of each label to its number. */
export function totals(figures) {
  const total = ([key, number]) => h("div", null, h("dt", null, t(key)), h("dd", null, count(number)));
  return h("dl.totals", null, Object.entries(figures).map(total));
}
