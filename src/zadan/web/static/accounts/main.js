// Loaded only where there are accounts, so somebody alone on a laptop never gets it.

import { $ } from "../parts/dom.js";
import "./guests.js";
import { own } from "./own.js";

$("#open-accounts").onclick = $("#people") ? async () => (await import("./people.js")).people.open() : own.open;
$("#open-own")?.addEventListener("click", own.open);
