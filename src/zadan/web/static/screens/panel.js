// The side panel: one character at a time, with what can be asked of it and what it knows.

import { whisperTo } from "../chat/composer.js";
import { call, memberWith, on, play, read, room } from "../chat/room.js";
import { roomPath, segment } from "../parts/api.js";
import { $, button, fill, h, icon, refill } from "../parts/dom.js";
import { avatar, tinted } from "../parts/faces.js";
import { languageOf, t } from "../parts/strings.js";
import { mindOf } from "./mind.js";

const panel = $("#panel");
let chosen = { id: null, message: null };
let latest;

export function showMind(id, message = null) {
  if (id !== chosen.id) fill($("#mind"));
  chosen = { id, message };
  if (panel.hidden) setOpen(true);
  return draw();
}

function setOpen(isOpen) {
  panel.hidden = !isOpen;
  $("#toggle-panel").setAttribute("aria-expanded", isOpen);
  $(isOpen ? "#panel-title" : "#toggle-panel").focus();
}

async function draw() {
  if (panel.hidden || !room.view) return;
  const member = memberWith(chosen.id) ?? room.view.characters[0];
  const path = `/characters/${segment(member.id)}`;
  refill($("#panel-tabs"), room.view.characters.map((each) => tab(each, each === member)));
  refill($("#member"), profile(member, path));
  const asked = (latest = read(`${path}/mind`, chosen.message && { message: chosen.message }));
  const content = await asked.then(
    (mind) => mindOf(mind, member, room.view.notes),
    (error) => h("p.problem", null, error.message),
  );
  if (asked === latest) refill($("#mind"), content);
}

function tab(member, isChosen) {
  const element = button(".chip", () => showMind(member.id), avatar(member), member.name);
  element.setAttribute("aria-pressed", isChosen);
  return tinted(element, member);
}

function profile({ id, name, persona, muted, away, roaming }, path) {
  const change = (body) => () => call("PATCH", path, body);
  const action = (symbol, label, run) => button("", run, icon(symbol), t(label));
  const inChat = (run) => () => {
    if (getComputedStyle($("#chat")).visibility === "hidden") setOpen(false);
    return run();
  };
  return [
    persona && h("p.persona", { lang: languageOf(persona), tabindex: 0 }, persona),
    h(
      "div.toolbar",
      null,
      action("mute", muted ? "unmute" : "mute", change({ muted: !muted })),
      action("door", away ? "join" : "leave", change({ away: !away })),
      !away && action("lock", "whisper", inChat(() => whisperTo(id))),
      !away && action("play", "let_speak", inChat(() => play("/continue", { name }))),
    ),
    h("label.check", null, h("input", { type: "checkbox", checked: roaming, onchange: change({ roaming: !roaming }) }), t("roaming")),
    h("a.card-link", { href: `${roomPath(room.name)}${path}/card`, download: true }, icon("download"), t("export_card")),
  ];
}

export const togglePanel = () => (panel.hidden ? showMind(chosen.id) : setOpen(false));
$("#close-panel").onclick = () => setOpen(false);
panel.onkeydown = ({ key }) => key === "Escape" && setOpen(false);

on("Opened", () => {
  [chosen, latest, panel.hidden] = [{ id: null, message: null }, null, true];
  $("#toggle-panel").setAttribute("aria-expanded", false);
  fill($("#mind"));
});
on("Resync RoundFinished", () => {
  chosen.message = null;
  draw();
});
