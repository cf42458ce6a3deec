// The people in the open room.

import { call, isHost, on, read, room } from "../chat/room.js";
import { segment } from "../parts/api.js";
import { $, iconButton } from "../parts/dom.js";
import { avatar } from "../parts/faces.js";
import { t } from "../parts/strings.js";
import { entry, listDialog } from "./lists.js";

const UNNAMED = "User";

const guests = listDialog($("#guests"), rows, add);
const ownName = $("#host-name input");

/** The server's owner has no account to take a name from, so they are asked for one. */
async function add(name) {
  if (ownName.required) {
    const cast = await read("/cast");
    await call("PUT", "/cast", { ...cast, user: { ...cast.user, name: ownName.value } });
  }
  await call("POST", "/guests", { name });
}

async function rows() {
  const { people, user } = await read("");
  ownName.required = user.name === UNNAMED && document.body.matches(".owner");
  $("#host-name").hidden = !ownName.required;
  return people.map(({ name }, place) => {
    const remove = () => guests.act(() => call("DELETE", `/guests/${segment(name)}`));
    return entry(avatar({ name }), name, !place && t("host"), place && isHost() && iconButton("door", t("remove_guest", { name }), remove));
  });
}

$("#open-guests").onclick = guests.open;
$("#leave-room").onclick = () => guests.confirm(t("leave_room_question", { name: room.name }), t("leave_room"), () => call("DELETE", ""));

const markGuest = () => document.body.classList.toggle("guest", Boolean(room.view) && !isHost());
markGuest(); // The room may have opened before this file came.
on("Opened Resync", markGuest);
on("Opened", () => $("#guests").close());
