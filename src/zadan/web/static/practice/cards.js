// Reviewing the cards that are due, and listing and exporting them all.

import { get, request } from "../parts/api.js";
import { ask } from "../parts/dialogs.js";
import { $, button, fill, h, icon, iconButton } from "../parts/dom.js";
import { count, plain, t, whenOf } from "../parts/strings.js";
import { cardLine } from "./pieces.js";

const RATINGS = ["again", "hard", "good", "easy"];
const STEP = 100;

export async function cardsPage(query, reload) {
  const [all, due] = await Promise.all([get("/api/cards", query), get("/api/cards", { ...query, due: true })]);
  const keepsListOpen = $(".flash + .all-cards[open]") !== null;
  const exported = (format, label) =>
    h("a.chip", { href: `/api/cards/export?${new URLSearchParams({ ...query, format })}`, download: true }, icon("download"), label);
  return [
    due.length ? deck(due, reload) : nothingDue(all),
    h(
      "details.all-cards",
      // The list would give away the answers to the cards that are due.
      { open: !due.length || keepsListOpen },
      h("summary", null, t("all_cards", { count: count(all.length) })),
      all.length && h("ul.card-list", null, rows(all.toReversed(), reload)),
      h("div.row", null, exported("anki", "Anki"), exported("csv", "CSV")),
    ),
  ];
}

function nothingDue(all) {
  if (!all.length) return h("div.empty", null, icon("book"), h("p", null, t("no_cards")), h("a", { href: "#/new" }, t("practise")));
  const next = all.reduce((soonest, { due }) => Math.min(soonest, Date.parse(due)), Infinity);
  return h("div.empty", null, icon("done"), h("p", null, t("nothing_due", { when: whenOf(next) })));
}

function deck(due, reload) {
  const element = h("div.flash", { tabindex: -1 });
  let isGrading = false;
  const draw = (isTurned) => {
    const grades = RATINGS.map((rating, place) => button(`.${rating}`, () => grade(rating), t(`rating_${rating}`), key(place + 1)));
    fill(
      element,
      h("p.hint", null, t("cards_left", { count: count(due.length) })),
      h("div.face", { id: "face", onclick: () => isTurned || draw(true) }, face(due[0], isTurned)),
      h("div.ratings", null, isTurned ? grades : button(".primary", () => draw(true), t("show_answer"), key(t("space_key")))),
    );
    const next = $(".good, .primary", element);
    next.setAttribute("aria-describedby", "face");
    next.focus();
  };
  const grade = async (rating) => {
    if (isGrading) return;
    isGrading = true;
    try {
      await request("POST", `/api/cards/${due[0].id}/grades`, { rating });
      if (due.length === 1) return await reload();
      due.shift();
      draw(false);
    } finally {
      isGrading = false;
    }
  };
  // By position, so that the digits work while an input method is on.
  element.onkeydown = ({ code, repeat, ctrlKey, metaKey, altKey }) => {
    const rating = RATINGS[/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1] - 1];
    if (rating && !(repeat || ctrlKey || metaKey || altKey)) $(`.${rating}`, element)?.click();
  };
  draw(false);
  return element;
}

const key = (name) => h("kbd", { "aria-hidden": "true" }, `${name}`);

function face({ kind, language: lang, front, back, reading, note }, isTurned) {
  const isWord = kind === "word";
  return [
    h("p.hint", null, t(isWord ? "ask_meaning" : "ask_fix")),
    h(isWord ? "p.front.word" : "p.front", { lang, dir: "auto" }, front),
    isWord && note && h("p.note", { lang, dir: "auto" }, plain(note)),
    isTurned && h("div.answer", null, reading && h("p.note", null, reading), h("p", { lang: !isWord && lang }, back), !isWord && h("p.note", null, note)),
  ];
}

function rows(cards, reload) {
  const remove = async ({ id, front }) => {
    if (!(await ask(t("remove_card_question", { name: front }), { yes: t("remove_card") }, { isDangerous: true }))) return;
    await request("DELETE", `/api/cards/${id}`);
    await reload();
  };
  const row = (card) =>
    h(
      `li.${card.kind}-card`,
      null,
      h("div.grow", null, cardLine(card), h("p.hint", null, plain(card.note))),
      h("time", { datetime: card.due }, Date.parse(card.due) <= Date.now() ? t("due") : whenOf(card.due)),
      iconButton("trash", `${t("remove_card")}: ${card.front}`, () => remove(card)),
    );
  const more = h("li", null, button(".chip", () => more.replaceWith(...rows(cards.slice(STEP), reload)), t("more_cards")));
  return [...cards.slice(0, STEP).map(row), ...(cards.length > STEP ? [more] : [])];
}
