// What can be done with one message.

import { goTo } from "../parts/address.js";
import { ask, toast } from "../parts/dialogs.js";
import { $, button, h, iconButton } from "../parts/dom.js";
import { isComposing, onEnter } from "../parts/keys.js";
import { t } from "../parts/strings.js";
import { listenTo, showMind } from "../screens/later.js";
import { call, memberWith, play } from "./room.js";

export function actions(message) {
  const { id, author_id } = message;
  return h(
    "span.actions",
    null,
    iconButton("retry", t("retry"), () => play("/retry")),
    iconButton("sound", t("listen"), () => listenTo(id)),
    iconButton("edit", t("edit"), () => edit(message)),
    navigator.clipboard && iconButton("copy", t("copy"), () => copy(message)),
    memberWith(author_id) && iconButton("mind", t("why"), () => showMind(author_id, id)),
    iconButton("branch", t("fork_here"), async () => goTo((await call("POST", "/fork", { at: id })).name)),
    iconButton("trash", t("forget"), () => forget(message)),
  );
}

export function alternatives({ id, display: { alternatives: ids } }) {
  if (ids.length < 2) return null;
  const place = ids.indexOf(id);
  const step = (name, label, message) =>
    Object.assign(iconButton(name, label, () => call("PUT", "/head", { message })), { disabled: !message });
  return h(
    "span.alternatives",
    null,
    step("back", t("previous_version"), ids[place - 1]),
    `${place + 1} / ${ids.length}`,
    step("next", t("next_version"), ids[place + 1]),
  );
}

async function copy({ text }) {
  await navigator.clipboard.writeText(text);
  toast(t("copied"));
}

async function forget({ id }) {
  if (await ask(t("forget_question"), { yes: t("forget") }, { isDangerous: true })) {
    await call("DELETE", `/messages/${id}`);
  }
}

function edit({ id, text }) {
  const node = $(`#message-${id}`);
  const field = h("textarea", { "aria-label": t("edit"), rows: 2 }, text);
  const close = () => {
    form.remove();
    node.focus({ preventScroll: true });
  };
  const save = async () => {
    if (field.readOnly) return;
    field.readOnly = true;
    try {
      if (field.value !== text) await call("PUT", `/messages/${id}`, { text: field.value, answer: true });
      close();
    } finally {
      field.readOnly = false;
    }
  };
  const buttons = h("div.row", null, button("", close, t("cancel")), button(".primary", save, t("save")));
  const form = h("div.editing", null, field, buttons);
  onEnter(field, save);
  field.addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && close());
  $(".bubble", node).after(form);
  field.focus();
  field.setSelectionRange(text.length, text.length);
}
