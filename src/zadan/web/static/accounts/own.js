// A person's own account: what they have used, their tokens, and erasing it all.

import { get, request } from "../parts/api.js";
import { $, icon, iconButton } from "../parts/dom.js";
import { count, dayOf, t } from "../parts/strings.js";
import { entry, listDialog, showOnce } from "./lists.js";

const makeToken = async (name) => showOnce($("#new-token"), (await request("POST", "/api/me/tokens", { name })).token);

export const own = listDialog($("#own"), rows, makeToken);

async function rows() {
  const { account, tokens } = await get("/api/me");
  if (account) showUse(account);
  return tokens.map(row);
}

function showUse({ name, spent, budget }) {
  $("#used").hidden = false;
  $("#used b").textContent = name;
  $("#used span").textContent = t("used_today", { spent: count(spent), budget: count(budget) });
  $("#used progress").value = budget ? spent / budget : 1;
}

function row({ id, kind, label, created }) {
  const name = label || t("a_browser");
  const question = t(kind === "browser" ? "sign_out_question" : "revoke_token_question", { name });
  const revoke = () => own.confirm(question, t("revoke"), () => request("DELETE", `/api/me/tokens/${id}`));
  return entry(icon("lock"), name, dayOf(created), iconButton("trash", t("revoke_person", { name }), revoke));
}

// The next request finds that the account is gone, and leads to the sign-in page.
$("#erase-own")?.addEventListener("click", () => own.confirm(t("erase_own_question"), t("erase"), () => request("DELETE", "/api/me")));
