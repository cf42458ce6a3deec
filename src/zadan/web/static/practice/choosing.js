// Choosing a language, a level and a scene, for a new room or the open one.

import { call, read } from "../chat/room.js";
import { get, request, roomPath } from "../parts/api.js";
import { showForm } from "../parts/dialogs.js";
import { $, fill, h } from "../parts/dom.js";
import { language, t } from "../parts/strings.js";
import { createRoom } from "../screens/gallery.js";
import { languageName } from "./pieces.js";
import { openTalk } from "./room.js";

const WITH_OWN_CASTS = ["en", "ja", "ko"];

const dialog = $("#practice");
const fields = $("form", dialog).elements;

async function loadChoices() {
  const choices = await get("/api/practice", { language });
  const native = localStorage.getItem("native") ?? choices.native ?? language;
  return { ...choices, native, practice: native === "en" ? "ja" : "en" };
}

/** Makes a room at once, unless there is something to ask. */
export async function startPractice(practice, level) {
  const choices = await loadChoices();
  const create = (wanted) =>
    createRoom(choices.casts[wanted.practice], (name) => request("PATCH", `${roomPath(name)}/practice`, wanted));
  const wanted = { practice: practice || choices.practice, level, native: choices.native };
  return practice && practice !== choices.native ? create(wanted) : choose(choices, wanted, create);
}

export async function changePractice() {
  const [choices, { practice: now }] = await Promise.all([loadChoices(), read("/practice")]);
  const scene = now?.scene?.name ?? "off";
  const save = async (wanted) => {
    await call("PATCH", "/practice", wanted);
    // An empty room is opened anyway, as soon as it is shown.
    if (![scene, "off"].includes(wanted.scene) && $(".message")) openTalk(wanted.scene);
  };
  choose(choices, now ? { ...now, practice: now.language, scene } : choices, save, Boolean(now));
}

function choose({ casts, levels, scenes }, now, save, isPractising = false) {
  const byName = Object.keys(casts).sort((a, b) => languageName(a).localeCompare(languageName(b), language));
  const languages = [...new Set([...WITH_OWN_CASTS, ...byName])].map((code) => [code, languageName(code)]);
  const offer = (name, options) => {
    fill(fields[name], options.map(([value, label]) => h("option", { value, selected: value === now[name] }, label)));
  };
  offer("practice", languages);
  offer("native", languages);
  offer("level", levels.map((level) => [level, t(`level_${level}`)]));
  offer("scene", [["off", t("no_scene")], ...scenes.map(({ name, title }) => [name, title])]);
  $("#end-practice").hidden = !isPractising;
  $("footer .primary", dialog).textContent = t(isPractising ? "save" : "start");
  showForm(dialog, async () => {
    const wanted = Object.fromEntries(new FormData($("form", dialog)));
    await save(wanted);
    if (wanted.native !== now.native) localStorage.setItem("native", wanted.native);
  });
}

$("#end-practice").onclick = () => call("PATCH", "/practice", { practice: "off" });
