// Suggestions after "@", and for slash commands and their arguments.

import { get } from "../parts/api.js";
import { $, fill, h } from "../parts/dom.js";
import { avatar } from "../parts/faces.js";
import { isComposing } from "../parts/keys.js";
import { t } from "../parts/strings.js";
import { on, room } from "./room.js";

const field = $("#line");
const list = $("#completions");
let commands = [];
let options = []; // Each has the `word` that replaces `typed`, and the `content` of its row.
let selected = 0;

const fold = (text) => text.normalize("NFKC").toLowerCase();

export async function loadCommands() {
  commands = await get("/api/commands");
  if (document.activeElement === field) suggest();
}

export function isKnownCommand(line) {
  return !line.trim().includes("\n") && commands.some(({ name }) => fold(line.trim().split(/\s/)[0]) === `/${name}`);
}

function characters(typed) {
  const fits = ({ name, aliases }) => [name, ...aliases].some((each) => fold(each).startsWith(fold(typed)));
  return room.view.characters.filter(fits).map((each) => ({ typed, word: each.name, content: [avatar(each), each.name] }));
}

const described = ({ name, usage, help }) => [h("b", null, usage), h("span", null, t(`command_${name}`, {}, help))];

/** The terminal's help is lined up with spaces, and is only in English. */
export const commandHelp = () => h("ul.notice.help", null, commands.map((each) => h("li", null, described(each))));

function commandNames(typed) {
  const found = commands.filter(({ name }) => name.startsWith(fold(typed)));
  return found.map((each) => ({ typed, word: each.name, content: described(each) }));
}

function argumentsOf(name, typed) {
  const { completes, words = [] } = commands.find((each) => each.name === fold(name)) ?? {};
  const fixed = words.filter((word) => word.startsWith(typed)).map((word) => ({ typed, word, content: word }));
  return [...(completes === "character" ? characters(typed) : []), ...fixed];
}

function suggestions(before) {
  const [, name, argument] = /^[/／](\S*)(?: (\S*))?$/.exec(before) ?? [];
  if (name !== undefined) return argument === undefined ? commandNames(name) : argumentsOf(name, argument);
  const mention = /(?<!\w)[@＠]([^\s@＠]*)$/.exec(before.slice(-100));
  return mention ? characters(mention[1]) : [];
}

function show(found, index = 0) {
  [options, selected] = [found, index];
  const row = ({ content }, place) =>
    h("li", { id: `option-${place}`, role: "option", "aria-selected": `${place === index}`, onclick: () => accept(place) }, content);
  fill(list, found.map(row)).hidden = !found.length;
  list.children[index]?.scrollIntoView({ block: "nearest" });
  if (found.length) field.setAttribute("aria-activedescendant", `option-${index}`);
  else field.removeAttribute("aria-activedescendant");
}

function accept(index) {
  const { typed, word } = options[index];
  field.setRangeText(`${word} `, field.selectionStart - typed.length, field.selectionStart, "end");
  field.dispatchEvent(new Event("input"));
}

const suggest = () => show(room.view ? suggestions(field.value.slice(0, field.selectionStart)) : []);

field.addEventListener("input", suggest);
for (const type of ["blur", "click"]) field.addEventListener(type, () => show([]));
list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
on("Opened", () => show([]));

field.addEventListener("keydown", (event) => {
  if (!options.length || isComposing(event)) return;
  const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
  const isTypedOut = options[selected].word === options[selected].typed;
  if (step !== undefined) show(options, (selected + step) % options.length);
  else if (event.key === "Tab" || (event.key === "Enter" && !isTypedOut)) accept(selected);
  else return show([]);
  event.preventDefault();
});
