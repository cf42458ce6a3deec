// Pictures that wait to be sent with the next line.

import { dataUrl } from "../parts/api.js";
import { $, fill, h, iconButton } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { on } from "./room.js";

let waiting = []; // Each has a name and a data: URL.

export const attached = () => waiting;

export function setAttached(pictures) {
  waiting = pictures;
  const row = (picture) =>
    h(
      "span.attachment",
      null,
      h("img", { src: picture.url, alt: picture.name }),
      iconButton("close", t("remove"), () => setAttached(waiting.filter((each) => each !== picture))),
    );
  fill($("#attachments"), waiting.map(row));
}

export async function attach(files) {
  for (const file of files) {
    const url = await dataUrl(file);
    setAttached([...waiting, { name: file.name, url }]);
  }
  $("#line").focus();
}

$("#attach").onclick = () => $("#picture-file").click();
$("#picture-file").onchange = ({ target }) => attach([...target.files]).finally(() => (target.value = ""));
$("#line").addEventListener("paste", ({ clipboardData: { files, types } }) => {
  // Office programs copy a picture of the text beside the text itself.
  if (!types.includes("text/plain")) attach([...files].filter((file) => file.type.startsWith("image/")));
});
on("Opened", () => setAttached([]));
