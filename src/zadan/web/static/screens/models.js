// Choosing a model, and seeing which ones are ready.

import { call, room } from "../chat/room.js";
import { get, segment } from "../parts/api.js";
import { showForm } from "../parts/dialogs.js";
import { $, fill, h } from "../parts/dom.js";
import { t } from "../parts/strings.js";

const MEMORY_MODES = ["auto", "summary", "buffer", "window:14"];

const dialog = $("#models");
const fields = $("form", dialog).elements;

export const shortName = (name) => (name === "local:default" ? t("embedded") : name.replace(/^[^:]*:(.*\/)?/, ""));

export function adviceFor(choice) {
  if (!choice?.needs) return "";
  return choice.needs === "download" ? t("download_advice") : t("key_advice", { name: choice.needs });
}

export function pickRoomsModel() {
  const { model, memory } = room.view;
  const changed = (value, old) => (value === old ? "" : value);
  return pickModel(room.view, (choice) =>
    call("PATCH", "", { model: changed(choice.model, model), memory: changed(choice.memory, memory) }),
  );
}

/** Without a `memory` mode to start from, none is offered. */
export async function pickModel({ model, memory }, save) {
  const { choices, providers, default: fallback } = await get("/api/models");
  const current = model || fallback;
  const isListed = choices.some(({ name }) => name === current);
  showChoices(isListed ? choices : [{ name: current }, ...choices], current);
  fill(fields.provider, ["", ...providers].map((name) => h("option", { value: name }, name || "—")));
  fields.provider.onchange = () => listProvider(fields.provider.value, choices, current);
  fields.other.value = "";
  showMemory(memory);
  showForm(dialog, () => {
    const chosen = fields.other.value.trim() || $("[name=model]:checked", dialog)?.value || current;
    return save({ model: chosen, memory: fields.memory.value });
  });
}

async function listProvider(provider, usual, current) {
  $(".problem", dialog).textContent = "";
  try {
    const names = provider && (await get(`/api/models/${segment(provider)}`));
    showChoices(names ? names.map((name) => ({ name, ready: true })) : usual, current);
  } catch (error) {
    $(".problem", dialog).textContent = error.message;
  }
}

function showChoices(choices, current) {
  const row = ({ name, ready, needs }) => {
    const state = ready ? t("ready") : needs === "download" ? t("needs_download") : needs && t("needs_key", { name: needs });
    return h(
      "label",
      null,
      h("input", { type: "radio", name: "model", value: name, checked: name === current }),
      h("span", null, h("b", null, shortName(name)), h("small", null, name.startsWith("local:") ? t("on_this_computer") : name.split(":")[0])),
      state && h(ready ? "small.badge.ready" : "small.badge", null, state),
    );
  };
  fill($("#model-choices"), choices.map(row));
}

function showMemory(current) {
  $("#memory-field").hidden = !current;
  const option = (mode) => {
    const [kind, size] = mode.split(":");
    return h("option", { value: mode, selected: mode === current }, t(`memory_${kind}`, { size }));
  };
  fill(fields.memory, current && [...new Set([...MEMORY_MODES, current])].map(option));
}

$("#model-choices").onchange = () => (fields.other.value = "");
