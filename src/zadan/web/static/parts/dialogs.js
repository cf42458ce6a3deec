// Short questions, passing messages, and what every dialog does.

import { $, fill, h } from "./dom.js";
import { t } from "./strings.js";

const TOAST_MILLISECONDS = 6000;

export function toast(text, { isError = false, stays = false } = {}) {
  const note = h(isError ? "p.toast.error" : "p.toast", { onclick: () => note.remove() }, text);
  $("#toasts").append(note);
  if (!stays) setTimeout(() => note.remove(), TOAST_MILLISECONDS + 40 * text.length);
  return note;
}

/** `answers` maps each value to its label. Resolves to the chosen value, or to "" on cancelling. */
export function ask(text, answers, { isDangerous = false } = {}) {
  const dialog = $("#question");
  const kind = isDangerous ? "button.primary.danger" : "button.primary";
  $("#question-text").textContent = text;
  fill(
    $("#answers"),
    h("button", { value: "" }, t("cancel")),
    Object.entries(answers).map(([value, label]) => h(kind, { value }, label)),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** Opens a dialog's form. If `save` fails, the form stays open with all that was typed, and says why. */
export function showForm(dialog, save) {
  const [problem, submit] = [$(".problem", dialog), $("footer .primary", dialog)];
  problem.textContent = "";
  $("form", dialog).onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await save();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    } finally {
      submit.disabled = false;
    }
  };
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("dialog").close());

// A request that nobody else answers for is reported here.
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, { isError: true });
  if ("status" in event.reason) event.preventDefault();
});
