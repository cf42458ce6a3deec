// The interface's language and theme. They are cookies, so that the server draws the page in them.

import { $ } from "../parts/dom.js";

const YEAR_IN_SECONDS = 365 * 24 * 3600;

$("#open-preferences").onclick = () => $("#preferences").showModal();
$("#preferences").onchange = ({ target: { name, value } }) => {
  document.cookie = `zadan-${name}=${value}; max-age=${YEAR_IN_SECONDS}; path=/; samesite=lax`;
  if (name === "theme") document.documentElement.dataset.theme = value;
  else location.reload();
};
