// Plots of the learner's progress. Each comes with its numbers as a table.

import { get } from "../parts/api.js";
import { h, icon, svg } from "../parts/dom.js";
import { count, language, t } from "../parts/strings.js";
import { totals } from "./pieces.js";

const DAY = 24 * 3600 * 1000;
const [FEWEST_BARS, MOST_BARS] = [14, 42];
const [TOP, BASE, ROW] = [20, 130, 30]; // In pixels. Widths are percentages, so the text is never scaled.

const dates = new Intl.DateTimeFormat(language, { month: "short", day: "numeric", timeZone: "UTC" });
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export async function progressPage(query) {
  const days = await get("/api/progress", query);
  if (!days.length) return h("div.empty", null, icon("chart"), h("p", null, t("no_progress")), h("a", { href: "#/new" }, t("practise")));
  const [periods, kinds, { saved, learned }] = [periodsOf(days), kindsOf(days), days.at(-1)];
  const corrections = sum(kinds.map(([, number]) => number));
  return [
    totals({ days_practised: days.length, lines_spoken: sum(days.map((day) => day.lines)), corrections, words_learned: learned }),
    overTime("lines_spoken", periods, { lines_spoken: "lines" }),
    figure("corrections_by_kind", corrections ? [byKind(kinds), table("mistake", ["corrections"], kinds)] : h("p.hint", null, t("no_corrections"))),
    overTime("words_learned", periods, { words_saved: "saved", words_learned: "learned" }, saved && t("learned_help")),
  ];
}

/** Lays the days on a calendar. In a long history, a bar stands for several. */
function periodsOf(days) {
  const [first, last] = [days[0], days.at(-1)].map(({ day }) => Date.parse(day));
  const width = Math.ceil((last - first + DAY) / DAY / MOST_BARS) * DAY;
  const length = Math.max(FEWEST_BARS, Math.ceil((last - first + DAY) / width));
  return Array.from({ length }, (_, place) => {
    const end = last - (length - 1 - place) * width;
    const before = days.filter(({ day }) => Date.parse(day) <= end);
    const lines = sum(before.filter(({ day }) => Date.parse(day) > end - width).map((day) => day.lines));
    return { saved: 0, learned: 0, ...before.at(-1), lines, label: dates.formatRange(end - width + DAY, end) };
  });
}

function kindsOf(days) {
  const kinds = new Map();
  for (const [kind, number] of days.flatMap((day) => Object.entries(day.corrections))) kinds.set(kind, (kinds.get(kind) ?? 0) + number);
  return [...kinds].map(([kind, number]) => [t(`mistake_${kind}`), number]).sort((a, b) => b[1] - a[1]);
}

const figure = (key, ...content) => h("section.plot", null, h("h2", null, t(key)), content);
const plot = (key, height, ...marks) => svg("svg", { role: "img", "aria-label": t(key), width: "100%", height }, marks);

/** `series` maps the key of each label to a field of the periods. A later one is drawn over an earlier. */
function overTime(key, periods, series, help) {
  const [labels, fields, slot] = [Object.keys(series), Object.values(series), 100 / periods.length];
  const most = Math.max(1, ...periods.map((each) => each[fields[0]]));
  const shade = (label) => (label === key ? "main" : "pale");
  const bar = (label) => (period, place) => {
    const [number, x] = [period[series[label]], `${(place + 0.15) * slot}%`];
    const height = ((BASE - TOP) * number) / most;
    const tip = svg("title", null, `${period.label} · ${t(label)}: ${count(number)}`);
    return svg("rect", { class: shade(label), x, y: BASE - height, width: `${0.7 * slot}%`, height, rx: 2 }, tip);
  };
  return figure(
    key,
    labels.length > 1 && h("p.hint.key", null, labels.map((label) => h(`span.${shade(label)}`, null, t(label)))),
    plot(
      key,
      BASE + 22,
      [TOP, BASE].map((y) => svg("line", { x2: "100%", y1: y, y2: y })),
      svg("text", { y: TOP - 6 }, count(most)),
      labels.map((label) => periods.map(bar(label))),
      svg("text", { y: BASE + 17 }, periods[0].label),
      svg("text", { x: "100%", y: BASE + 17, "text-anchor": "end" }, periods.at(-1).label),
    ),
    help && h("p.hint", null, help),
    table("date", labels, periods.map((each) => [each.label, ...fields.map((field) => each[field])])),
  );
}

function byKind(kinds) {
  const row = ([label, number], place) => {
    const [y, width] = [place * ROW + 6, (58 * number) / kinds[0][1]];
    return [
      svg("text", { x: "28%", y: y + 13, "text-anchor": "end" }, label),
      svg("rect", { class: "main", x: "30%", y, width: `${width}%`, height: 18, rx: 3 }),
      svg("text", { x: `${32 + width}%`, y: y + 13 }, count(number)),
    ];
  };
  return plot("corrections_by_kind", kinds.length * ROW, kinds.map(row));
}

function table(corner, columns, rows) {
  const row = ([name, ...numbers]) => h("tr", null, h("th", { scope: "row" }, name), numbers.map((each) => h("td", null, count(each))));
  const head = h("tr", null, [corner, ...columns].map((key) => h("th", { scope: "col" }, t(key))));
  return h("details", null, h("summary", null, t("as_table")), h("table", null, h("thead", null, head), h("tbody", null, rows.map(row))));
}
