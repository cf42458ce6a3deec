// The two screens outside any room: cards, and progress. Either can be narrowed to one language.

import { get } from "../parts/api.js";
import { $, fill, h } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { cardsPage } from "./cards.js";
import { languageName } from "./pieces.js";
import { progressPage } from "./progress.js";

const filter = $("#study-language");
let latest;

export async function showStudy(screen) {
  const query = filter.value ? { language: filter.value } : {};
  const page = screen === "words" ? cardsPage(query, () => showStudy(screen)) : progressPage(query);
  const asked = (latest = Promise.all([page, get("/api/cards")]));
  const [content, cards] = await asked;
  if (asked !== latest) return;
  $("#study-title").textContent = t(screen);
  document.title = `${t(screen)} · zadan`;
  showLanguages([...new Set([...cards.map((card) => card.language), filter.value])].filter(Boolean));
  filter.onchange = () => showStudy(screen);
  fill($("#study-content"), content);
  if (document.activeElement !== filter) ($(".flash button") ?? $("#study-title")).focus();
}

function showLanguages(codes) {
  const option = (code) => h("option", { value: code, selected: code === filter.value }, languageName(code));
  fill(filter, h("option", { value: "" }, t("all_languages")), codes.map(option)).hidden = codes.length < 2 && !filter.value;
}
