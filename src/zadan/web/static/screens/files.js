// Files in and out: dropping, importing and exporting.

import { attach } from "../chat/attachments.js";
import { room } from "../chat/room.js";
import { goTo } from "../parts/address.js";
import { request, roomPath } from "../parts/api.js";
import { ask, toast } from "../parts/dialogs.js";
import { $, h } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { showRooms } from "./sidebar.js";

async function receive(files) {
  for (const file of files) {
    const isPicture = room.view && (await isPlainPicture(file));
    // One bad file must not keep the others out.
    await (isPicture ? attach([file]) : importFile(file)).catch((error) => toast(error.message, { isError: true }));
  }
}

/** A character card is a picture too, with the card in a chunk of text. */
async function isPlainPicture(file) {
  if (file.type !== "image/png") return file.type.startsWith("image/");
  return !/(tEXt|zTXt|iTXt)(chara|ccv3)\0/i.test(await file.text());
}

async function importFile(file) {
  const mayJoin = room.view && !/\.(jsonl|zip)$/i.test(file.name);
  const where = mayJoin ? await ask(t("import_question", { name: file.name }), { join: t("add_here"), new: t("new_room") }) : "new";
  if (!where) return;
  const query = new URLSearchParams({ name: file.name, ...(where === "join" && { into: room.name }) });
  const waiting = toast(t("importing", { name: file.name }), { stays: true });
  const { rooms, notes } = await request("POST", `/api/imports?${query}`, file).finally(() => waiting.remove());
  toast([t("imported", { name: file.name }), ...notes].join("\n"));
  if (rooms.length) goTo(rooms[0]);
  await showRooms();
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("#drop").hidden = false;
});
addEventListener("dragleave", (event) => ($("#drop").hidden ||= !event.relatedTarget));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("#drop").hidden = true;
  receive([...event.dataTransfer.files]);
});

for (const each of document.querySelectorAll("[data-import]")) each.onclick = () => $("#import-file").click();
$("#import-file").onchange = ({ target }) => receive([...target.files]).finally(() => (target.value = ""));

$("#open-export").onclick = () => $("#export").showModal();
$("#export form").onsubmit = (event) => {
  event.preventDefault();
  const href = `${roomPath(room.name)}/export?${new URLSearchParams(new FormData(event.target))}`;
  h("a", { href, download: true }).click();
  $("#export").close();
};
