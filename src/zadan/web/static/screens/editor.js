// The form for a cast and its scene.

import { dataUrl } from "../parts/api.js";
import { showForm } from "../parts/dialogs.js";
import { $, fill } from "../parts/dom.js";
import { avatar, colorOf } from "../parts/faces.js";

const TEXTS = ["name", "persona", "secret", "greeting", "instructions", "model"];
const LISTS = ["aliases", "tools"];
const COLORS = ["green", "magenta", "blue", "yellow", "cyan", "red"];

const dialog = $("#editor");
const fields = $("form", dialog).elements;
const list = $("#characters");
const characters = new WeakMap(); // By fieldset. Only what the person touches is changed.

export function editCast(cast, save) {
  fields.scene.value = cast.scene;
  fields.user.value = cast.user.name;
  fields.about.value = cast.user.about;
  fields.policy.value = cast.policy;
  fields.handoffs.value = cast.handoffs;
  fill(list, cast.characters.map((each) => fieldsetFor({ ...each })));
  if (!cast.characters.length) addCharacter();
  showForm(dialog, () =>
    save({
      scene: fields.scene.value,
      user: { name: fields.user.value, about: fields.about.value },
      policy: fields.policy.value,
      handoffs: Number(fields.handoffs.value),
      characters: [...list.children].map((fieldset) => characters.get(fieldset)),
    }),
  );
}

function addCharacter() {
  const color = COLORS[list.children.length % COLORS.length];
  return list.appendChild(fieldsetFor({ name: "", avatar: "", color }));
}

function fieldsetFor(character) {
  const fieldset = $("#character-form").content.firstElementChild.cloneNode(true);
  const file = $("[type=file]", fieldset);
  const redraw = () => {
    const look = character.avatar.startsWith("data:") ? "picture" : "emoji";
    fill($(".portrait", fieldset), avatar({ ...character, name: character.name || "?", [look]: character.avatar }));
  };
  const bind = (name, shown, key = name, parse = (text) => text) => {
    const input = $(`[data-field=${name}]`, fieldset);
    input.value = shown ?? "";
    input.oninput = () => {
      character[key] = parse(input.value);
      redraw();
    };
    return input;
  };
  for (const name of TEXTS) bind(name, character[name]);
  for (const name of LISTS) bind(name, character[name]?.join(", "), name, split);
  bind("color", colorOf(character));
  const emoji = bind("emoji", character.avatar.startsWith("data:") ? "" : character.avatar, "avatar");
  $(".portrait", fieldset).onclick = () => file.click();
  file.onchange = async () => {
    character.avatar = await dataUrl(file.files[0]);
    emoji.value = file.value = "";
    redraw();
  };
  $(".remove", fieldset).onclick = () => {
    fieldset.remove();
    $("#add-character").focus();
  };
  characters.set(fieldset, character);
  redraw();
  return fieldset;
}

const split = (text) => text.split(/[,，、]/).map((part) => part.trim()).filter(Boolean);

$("#add-character").onclick = () => $("[data-field=name]", addCharacter()).focus();
