// What the dialogs about accounts share: a list, a field that adds to it, and a secret that is shown once.

import { ask } from "../parts/dialogs.js";
import { $, h, refill } from "../parts/dom.js";
import { languageOf } from "../parts/strings.js";

/** `rows` gives the list, and `add` takes what was typed. `act` runs a change, and then redraws. */
export function listDialog(dialog, rows, add) {
  const form = $("form", dialog);
  const draw = async () => refill($(".entries", dialog), await rows());

  async function act(change) {
    $(".problem", dialog).textContent = "";
    try {
      await change();
      await draw();
    } catch (error) {
      $(".problem", dialog).textContent = error.message;
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    act(async () => {
      await add(form.elements.name.value);
      form.elements.name.value = "";
    });
  };
  dialog.onclose = () => {
    form.reset();
    $(".once", dialog)?.setAttribute("hidden", "");
  };
  return {
    act,
    draw,
    open: () => act(() => {}).then(() => dialog.showModal()),
    confirm: async (question, yes, change) => (await ask(question, { yes }, { isDangerous: true })) && act(change),
  };
}

export function entry(face, name, detail, ...controls) {
  const titles = h("span.titles", null, h("b", { lang: languageOf(name) }, name), detail && h("span.preview", null, detail));
  return h("li.row", null, face, titles, controls);
}

export function showOnce(place, secret) {
  const [field, copy] = [$("input", place), $("button", place)];
  field.value = secret;
  place.hidden = false;
  field.select();
  field.focus();
  copy.hidden = !navigator.clipboard;
  copy.onclick = () => navigator.clipboard.writeText(secret).then(() => field.select());
}
