// Tool calls, their sources, and the questions that they ask.

import { $, button, fill, h, icon } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { call, on } from "./room.js";

/** A call that has no result yet is still running. */
export function toolCall({ id, call_id, name, arguments: given, result, failed }) {
  const state = result === undefined ? t("tool_running") : failed && t("status_failed");
  const gist = Object.values(given).map(shown).join(", ").slice(0, 100);
  return h(
    "details.tool",
    { "data-call": id ?? call_id },
    h("summary", null, icon("tool"), h("b", null, name), h("span.gist", null, gist), state && h("i", null, state)),
    listed(given),
    result && h("pre", { tabindex: 0 }, result),
  );
}

export function sources(uses) {
  const addresses = [...new Set(uses.flatMap((use) => use.sources ?? []))];
  const links = addresses.filter((address) => /^https?:/i.test(address) && URL.canParse(address));
  const link = (href) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, new URL(href).host);
  return links.length && h("p.sources", null, t("sources"), links.map(link));
}

const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function listed(given) {
  const rows = Object.entries(given).map(([name, value]) => [h("dt", null, name), h("dd", null, shown(value))]);
  return rows.length && h("dl.arguments", null, rows);
}

function question({ call_id, author, name, arguments: given, why }) {
  const answer = (value, classes = "") =>
    button(classes, () => call("POST", "/consent", { call_id, answer: value }), t(`consent_${value}`));
  const isAboutTheCast = call_id.startsWith("cast.");
  const details = why.replace(`${author} wants to use ${name}.`, "").trim(); // The title says that much.
  return h(
    "div.question",
    { "data-call": call_id },
    h("b", null, icon("tool"), t("consent_title", { name: author, tool: name })),
    details && h("p", null, details),
    listed(given),
    h("div.row", null, !isAboutTheCast && answer("once", ".primary"), answer("always"), answer("no")),
  );
}

const box = $("#questions");

function showQuestions(open) {
  // Redrawing one that hasn't changed would take the focus from its buttons.
  if (open[0]?.call_id !== box.firstElementChild?.dataset.call) fill(box, open.map(question));
}

on("Resync", ({ questions }) => showQuestions(questions));
on("ConsentRequested", (event) => fill(box, question(event)));
on("ToolFinished", ({ use }) => use.id === box.firstElementChild?.dataset.call && fill(box));
on("Opened MessageStarted MessageFinished RoundFinished", () => fill(box));
