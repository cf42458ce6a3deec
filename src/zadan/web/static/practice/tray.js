// Help that appears above the composer. A suggestion goes into the composer, and is never sent from here.

import { call, on } from "../chat/room.js";
import { $, button, fill, h, iconButton } from "../parts/dom.js";
import { isComposing, onEnter } from "../parts/keys.js";
import { plain, t } from "../parts/strings.js";
import { cardLine, correctionOf, goalsOf, totals } from "./pieces.js";

const tray = $("#tray");
const line = $("#line");
let result, latest;
let suggested = ""; // It is replaced by the next suggestion, unless the learner has changed it.

export function closeTray() {
  if (tray.contains(document.activeElement)) line.focus();
  CSS.highlights?.delete("word");
  fill(tray).hidden = true;
}

function open(key, ...controls) {
  CSS.highlights?.delete("word");
  [result, latest] = [h("div.result", { role: "status" }), null];
  const heading = h("header", null, h("h2", { id: "tray-title" }, t(key)), iconButton("close", t("close"), closeTray));
  fill(tray, heading, controls, result).hidden = false;
}

/** Shows what `draw` makes of the answer, unless something else has been asked for since. */
async function ask(path, body, draw) {
  fill(result, h("p.hint.waiting", null, t("one_moment")));
  const asked = (latest = call("POST", path, body));
  const show = (make) => (answer) => asked === latest && result.isConnected && fill(result, make(answer));
  await asked.then(show(draw), show((error) => h("p.problem", null, error.message)));
}

function suggest(text) {
  const draft = line.value === suggested ? "" : line.value.trimEnd();
  line.value = draft ? `${draft} ${text}` : (suggested = text);
  line.dispatchEvent(new Event("input"));
  line.focus();
}

export function showHints({ language }) {
  const offer = (text) => button(".suggestion", () => suggest(text), h("span", { lang: language, dir: "auto" }, text));
  open("hints_title");
  return ask("/practice/hints", {}, (hints) => hints.map(offer));
}

export function showHowToSay({ language, native }) {
  const field = h("input", { lang: native, "aria-labelledby": "tray-title", placeholder: t("how_example"), enterkeyhint: "go" });
  const draw = ({ text }) => {
    suggest(text);
    return [h("p.phrase", { lang: language, dir: "auto" }, text), h("p.hint", null, t("not_sent"))];
  };
  const go = () => field.value.trim() && ask("/practice/phrase", { text: field.value }, draw);
  onEnter(field, go);
  open("how_to_say", h("div.row", null, field, button(".primary", go, t("show_me"))));
  field.focus();
}

export function showWord({ language, native }, word, message) {
  // A field, since a browser's idea of a word may have an ending too many or too few.
  const field = h("input", { lang: language, "aria-labelledby": "tray-title", value: word, maxlength: 100 });
  const explain = () =>
    ask(`/messages/${message}/explanation`, { word: field.value }, ({ text }) => h("p.prose", { lang: native }, plain(text)));
  const save = () =>
    ask("/practice/words", { word: field.value, message }, (card) => [
      cardLine(card),
      h("a", { href: "#/words" }, t("word_saved")),
    ]);
  onEnter(field, explain);
  open("word", h("div.row", null, field, button("", explain, t("explain")), button(".primary", save, t("save"))));
}

export function showGoals(practice) {
  const { scene, language } = practice;
  open(
    "goals",
    h("b", { lang: language }, scene.title),
    goalsOf(scene.goals.map((text) => ({ text })), language),
    h("div.row", null, button("", () => showReview(practice), t("check_goals"))),
  );
}

export function showReview(practice) {
  const part = (key, items, content) => items.length && [h("h3", null, t(key)), content];
  open("review_title");
  return ask("/practice/review", {}, ({ minutes, lines, corrections, words, goals }) => [
    totals({ minutes, lines_spoken: lines, corrections: corrections.length, words_saved: words.length }),
    part("goals", goals, goalsOf(goals, practice.language)),
    part("corrections", corrections, corrections.map((each) => correctionOf(each, practice))),
    part("words_saved", words, words.map(cardLine)),
    h("p.links", null, h("a", { href: "#/words" }, t("review_cards")), h("a", { href: "#/progress" }, t("progress"))),
  ]);
}

$("#composer").addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && closeTray());
on("MessageAdded", closeTray);
