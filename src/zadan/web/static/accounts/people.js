// The owner's list of people.

import { get, request, segment } from "../parts/api.js";
import { showForm } from "../parts/dialogs.js";
import { $, fill, h, iconButton } from "../parts/dom.js";
import { avatar } from "../parts/faces.js";
import { count, t } from "../parts/strings.js";
import { entry, listDialog, showOnce } from "./lists.js";

const pathOf = (name) => `/api/people/${segment(name)}`;
const invite = async (name) => showOnce($("#new-link"), (await request("POST", "/api/people", { name })).link);

export const people = listDialog($("#people"), rows, invite);

async function rows() {
  const { people: everyone, grantable } = await get("/api/people");
  return everyone.map((person) => row(person, grantable));
}

function row(person, grantable) {
  const { name, standing, spent, budget } = person;
  const detail = standing === "active" ? t("used_today", { spent: count(spent), budget: count(budget) }) : t(`standing_${standing}`);
  const revoke = () => people.confirm(t("revoke_question", { name }), t("revoke"), () => request("POST", `${pathOf(name)}/revoke`));
  const erase = () => people.confirm(t("erase_person_question", { name }), t("erase"), () => request("DELETE", pathOf(name)));
  return entry(
    avatar({ name }),
    name,
    detail,
    iconButton("sliders", t("allowance_of", { name }), () => editAllowance(person, grantable)),
    iconButton("retry", t("invite_again", { name }), () => people.act(() => invite(name))),
    standing === "revoked" ? iconButton("trash", t("erase_person", { name }), erase) : iconButton("door", t("revoke_person", { name }), revoke),
  );
}

function editAllowance({ name, rate, budget, grants }, grantable) {
  const form = $("#allowance form");
  const choice = (value) =>
    h("label.check", null, h("input", { type: "checkbox", name: "grant", value, checked: grants.includes(value) }), t(`grant_${value}`, {}, value));
  $("#allowance-title").textContent = t("allowance_of", { name });
  form.rate.value = rate;
  form.budget.value = budget;
  fill($("#grants"), [...new Set([...grantable, ...grants])].map(choice));
  showForm($("#allowance"), async () => {
    const wanted = { rate: form.rate.valueAsNumber, budget: form.budget.valueAsNumber, grants: new FormData(form).getAll("grant") };
    await request("PATCH", pathOf(name), wanted);
    await people.draw();
  });
}
