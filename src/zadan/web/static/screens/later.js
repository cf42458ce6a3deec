// The ways into the cast editor, the side panel and voice. Their scripts are loaded only once one is taken.

import { $ } from "../parts/dom.js";

const later = (module, name) => async (...given) => (await import(module))[name](...given);

export const editCast = later("./editor.js", "editCast");
export const showMind = later("./panel.js", "showMind");
export const listenTo = later("../voice/listening.js", "listenTo");

$("#toggle-panel").onclick = later("./panel.js", "togglePanel");
$("#dictate").onclick = later("../voice/dictation.js", "toggleDictation");
$("#read-aloud").onclick = later("../voice/listening.js", "toggleReading");
if (localStorage.getItem("read aloud") === "true") import("../voice/listening.js");
