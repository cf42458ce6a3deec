// The box in which the person writes. A draft, and whom it is for, lasts through a reload.

import { $, fill, h } from "../parts/dom.js";
import { isComposing, onEnter } from "../parts/keys.js";
import { t } from "../parts/strings.js";
import { attached, setAttached } from "./attachments.js";
import { clearNotices, notify } from "./notices.js";
import { call, memberWith, on, play, room } from "./room.js";
import { toEnd } from "./scrolling.js";
import { deliver } from "./sending.js";

const field = $("#line");
const listener = $("#listener");
let to = ""; // The name of the one who is whispered to.

const draftOf = (name) => ({ text: "", to: "", ...JSON.parse(sessionStorage.getItem(`draft ${name}`)) });
const keepDraft = (name, draft) => sessionStorage.setItem(`draft ${name}`, JSON.stringify(draft));

export function whisperTo(id) {
  setDraft({ text: field.value, to: memberWith(id).name });
  field.focus();
}

function setDraft(draft) {
  to = draft.to;
  if (field.value !== draft.text) field.value = draft.text;
  showListeners();
  keepDraft(room.name, draft);
}

function showListeners() {
  // One who has left stays chosen: the line is then refused, and never said aloud by surprise.
  const present = room.view?.characters.filter((each) => !each.away).map((each) => each.name) ?? [];
  const names = [...new Set([...present, to])].filter(Boolean);
  const option = (name) => h("option", { value: name }, t("whisper_to", { name }));
  fill(listener, h("option", { value: "" }, t("everyone")), names.map(option)).value = to;
  field.placeholder = to ? t("whisper_hint", { name: to }) : t("line_hint");
  $("#composer").classList.toggle("whisper", Boolean(to));
}

async function send() {
  const [name, line] = [room.name, { text: field.value, to, pictures: attached() }];
  if (!line.text.trim() && !line.pictures.length) return;
  setDraft({ text: "", to });
  setAttached([]);
  clearNotices();
  toEnd();
  field.focus();
  try {
    await deliver(line);
  } catch (error) {
    giveBack(name, line);
    if (name !== room.name) throw error;
    notify(error.message, "error");
  }
}

function giveBack(name, { text, to, pictures }) {
  const since = draftOf(name);
  const draft = { text: [text, since.text].filter(Boolean).join("\n"), to: to || since.to };
  if (name !== room.name) return keepDraft(name, draft);
  setDraft(draft);
  setAttached([...pictures, ...attached()]);
}

const stop = () => call("POST", "/stop");

onEnter(field, send);
field.addEventListener("input", () => keepDraft(room.name, { text: field.value, to }));
field.addEventListener("keydown", (event) => {
  const closesSomething = !$("#completions").hidden || !$("#tray").hidden;
  if (event.key === "Escape" && room.busy && !isComposing(event) && !closesSomething) stop();
}, { capture: true });
listener.onchange = () => setDraft({ text: field.value, to: listener.value });
$("#stop").onclick = () => {
  field.focus();
  return stop();
};
$("#go-on").onclick = () => {
  toEnd();
  return play("/continue");
};
$("#composer").onsubmit = (event) => {
  event.preventDefault();
  return send();
};

on("Opened", () => room.name !== null && setDraft(draftOf(room.name)));
on("Resync", showListeners);
on("Opened Status", () => {
  $("#stop").hidden = !room.busy || room.elsewhere;
  $("#go-on").disabled = room.busy;
});
