// Telling the person's keys from those that belong to an input method.

/** Safari ends the composition first, and then sends the key that ended it with the code 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function onEnter(field, action) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event) || event.defaultPrevented) return;
    event.preventDefault();
    action();
  });
}
