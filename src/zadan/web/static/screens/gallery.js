// Starting a new room.

import { goTo } from "../parts/address.js";
import { get, request } from "../parts/api.js";
import { $, button, fill, h } from "../parts/dom.js";
import { huddle, tinted } from "../parts/faces.js";
import { language, languageOf, namesOf, t } from "../parts/strings.js";
import { editCast } from "./later.js";
import { adviceFor, pickModel, shortName } from "./models.js";

const NEW_CAST = { scene: "", user: { name: "", about: "" }, policy: "natural", handoffs: 3, characters: [] };

let model = ""; // Empty leaves it to the server.
let isCreating = false;

export async function showGallery(screen) {
  document.title = "zadan";
  if (screen === "new") $("#gallery-title").focus();
  const [casts] = await Promise.all([get("/api/casts"), showModel()]);
  // The person's own casts come first, and then one that speaks their language.
  const rank = (cast) => (cast.built_in ? Number(cast.language === language) : 2);
  fill($("#casts"), casts.toSorted((a, b) => rank(b) - rank(a)).map(card));
}

async function showModel() {
  const models = await get("/api/models");
  const name = model || models.default;
  $("#new-model span").textContent = shortName(name);
  $("#new-model-needs").textContent = adviceFor(models.choices.find((each) => each.name === name));
}

function card({ name, title, scene, characters, built_in }) {
  const heading = built_in ? t(`title_${name}`, {}, title || name) : title || name;
  const names = namesOf(characters);
  const about = built_in ? t(`cast_${name}`) : scene.slice(0, 300);
  const parts = [
    huddle(characters),
    h("b", { lang: languageOf(heading) }, heading),
    !characters.every((each) => heading.includes(each.name)) && h("span.names", { lang: languageOf(names) }, names),
    h("span", null, about),
  ];
  return tinted(button(".card", () => createRoom(name), parts), characters[0]);
}

/** `prepare` is given the room's name before the room is shown. */
export async function createRoom(cast, prepare) {
  if (isCreating) return;
  isCreating = true;
  try {
    const { name } = await request("POST", "/api/rooms", { name: $("#new-name").value, cast, model });
    await prepare?.(name);
    goTo(name);
    $("#new-name").value = "";
  } finally {
    isCreating = false;
  }
}

$("#create-cast").onclick = () => editCast(NEW_CAST, createRoom);
$("#new-model").onclick = () =>
  pickModel({ model }, (choice) => {
    model = choice.model;
    return showModel();
  });
