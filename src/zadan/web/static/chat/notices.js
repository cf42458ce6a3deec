// What the room says beside the chat: notices, errors, downloads, and the results of commands.

import { $, button, fill, h, icon } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { pickRoomsModel } from "../screens/models.js";
import { on, play } from "./room.js";

const notices = $("#notices");
const progress = $("#progress");

export function notify(text, kind = "info", ...remedies) {
  if ([...notices.children].some((each) => each.firstChild.textContent === text)) return;
  notices.append(h(`div.notice.${kind}`, null, h("p", null, text), remedies.length && h("div.row", null, remedies)));
}

export const clearNotices = () => fill(notices);

function showFailure(text) {
  const again = button(".chip", () => play($(".message") ? "/retry" : "/continue"), icon("retry"), t("try_again"));
  if (text) notify(text, "error", again, button(".chip", pickRoomsModel, icon("chip"), t("change_model")));
}

function showProgress(notice) {
  progress.hidden = !notice || (notice.total > 0 && notice.done >= notice.total);
  if (!notice) return;
  const { text, done, total } = notice;
  $("span", progress).textContent = total ? `${text} · ${Math.floor((100 * done) / total)}%` : text;
  Object.assign($("progress", progress), { max: total || 1, value: done });
}

on("Notice", (notice) => (notice.kind === "progress" ? showProgress(notice) : notify(notice.text, notice.kind)));
on("Opened MessageStarted RoundFinished", () => showProgress(null));
on("Opened MessageAdded", clearNotices);
on("MessageStarted", () => notices.querySelectorAll(":has(button), .limit").forEach((each) => each.remove()));
on("RoundFinished", ({ error }) => showFailure(error));
on("Resync", ({ progress: notice, error }) => {
  showProgress(notice);
  showFailure(error);
});
