// The bar above the chat, its menu, and the introduction that comes before the first line.

import { goTo } from "../parts/address.js";
import { ask } from "../parts/dialogs.js";
import { $, button, fill, h, refill } from "../parts/dom.js";
import { avatar, huddle, tinted } from "../parts/faces.js";
import { languageOf, namesOf, t } from "../parts/strings.js";
import { editCast, showMind } from "../screens/later.js";
import { pickRoomsModel, shortName } from "../screens/models.js";
import { call, on, read, room } from "./room.js";

function status() {
  if (room.offline) return t("reconnecting");
  if (room.typing) return t("typing", { name: room.typing });
  if (room.busy) return t("thinking");
  const label = ({ name, away, muted }) => (away || muted ? t(away ? "is_away" : "is_muted", { name }) : name);
  const others = room.view?.people.filter(({ id }) => id !== room.view.user.id) ?? [];
  const names = namesOf([...others, ...(room.view?.characters ?? [])].map((each) => ({ name: label(each) })));
  return names === room.name ? "" : names;
}

function introduce({ scene, characters }) {
  const member = (each) => tinted(button("", () => showMind(each.id), avatar(each), h("b.author", null, each.name)), each);
  refill(
    $("#opening"),
    h("div.members", null, characters.map(member)),
    scene && h("p.scene", { lang: languageOf(scene) }, scene),
    h("p.hint", null, t(characters.length > 1 ? "opening_hint" : "opening_hint_alone")),
  );
}

on("Opened", () => {
  $("#room-name").textContent = room.name;
  document.title = room.name === null ? "zadan" : `${room.name} · zadan`;
  fill($("#room-faces"));
});

on("Resync", ({ room: view }) => {
  fill($("#room-faces"), huddle(view.characters));
  $("#room-model span").textContent = shortName(view.model);
  introduce(view);
});

on("Opened Status", () => {
  $("#room-status").textContent = status();
  $("#room-status").classList.toggle("active", room.busy);
});

$("#menu").onclick = () => $("#menu").hidePopover();
for (const each of document.querySelectorAll("[data-pick-model]")) each.onclick = pickRoomsModel;
$("#edit-cast").onclick = async () => editCast(await read("/cast"), (cast) => call("PUT", "/cast", cast));
$("#copy-room").onclick = async () => goTo((await call("POST", "/fork")).name);
$("#remove-room").onclick = async () => {
  const question = t("remove_room_question", { name: room.name });
  if (await ask(question, { yes: t("remove_room") }, { isDangerous: true })) await call("DELETE", "");
};
