// A room that practises: its introduction, the bar of help, and what goes beside each message.

import { call, on, room } from "../chat/room.js";
import { $, button, fill, h, icon, refill } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { aidsFor } from "./aids.js";
import { correctionOf, goalsOf, languageName } from "./pieces.js";
import { closeTray, showGoals, showHints, showHowToSay, showReview } from "./tray.js";
import { watchWords } from "./words.js";

const list = $("#messages");
let practice = null;
let corrections = new Map(); // By the id of their message.
let hasOpened = false;

export function showPractice(now, found) {
  const isSame = JSON.stringify(now) === JSON.stringify(practice);
  [practice, corrections] = [now, new Map(found.map((each) => [each.message_id, each]))];
  if (!isSame) redraw();
  decorate();
  if (practice && !hasOpened && !list.children.length && !room.busy) openTalk();
}

export async function openTalk(scene = "") {
  hasOpened = true;
  try {
    await call("POST", "/practice/opening", { scene });
  } catch (error) {
    if (![0, 502].includes(error.status)) throw error; // The room's events report these.
  }
}

function redraw() {
  $("#chat").classList.toggle("practising", Boolean(practice));
  closeTray();
  for (const each of list.querySelectorAll(".aids, .aid, rt")) each.remove();
  for (const each of list.querySelectorAll("ruby")) each.replaceWith(...each.childNodes);
  fill($("#coaching"), practice && introduction());
  refill($("#helpers"), practice && helpers());
}

function introduction() {
  const { scene, language } = practice;
  const way = (name, key) => h("li", null, icon(name), t(key));
  return [
    h("ul.ways", null, way("mind", "way_hint"), way("book", "way_word"), way("edit", "way_corrections")),
    scene && h("div", null, h("b", { lang: language }, scene.title), goalsOf(scene.goals.map((text) => ({ text })), language)),
  ];
}

function helpers() {
  const chip = (name, key, show) => button(".chip", () => show(practice), icon(name), h("span", null, t(key)));
  const setting = `${languageName(practice.language)} · ${practice.level}`;
  return [
    chip("mind", "hint", showHints),
    chip("speech", "how_to_say", showHowToSay),
    practice.scene && chip("flag", "goals", showGoals),
    chip("done", "review", showReview),
    button(".chip.setting", () => $("#open-practice").click(), icon("sliders"), h("span", null, setting)),
  ];
}

function decorate() {
  for (const node of list.querySelectorAll(".message:not([aria-busy])")) {
    const id = Number(node.id.replace("message-", ""));
    const [correction, shown] = [corrections.get(id), $(".correction", node)];
    if (!correction) shown?.remove();
    else if (!shown) $(".bubble", node).after(correctionOf(correction, practice));
    const needsAids = practice && !node.matches(".mine") && !$(".aids", node) && $(".text", node).textContent;
    if (needsAids) $(".body > footer", node).prepend(aidsFor(node, id, practice));
  }
}

new MutationObserver(() => practice && decorate()).observe(list, { childList: true });
watchWords(() => practice);

on("LineCorrected", ({ correction }) => practice && $("#announcer").append(correctionOf(correction, practice)));
on("Opened", () => {
  hasOpened = false;
  showPractice(null, []);
});
