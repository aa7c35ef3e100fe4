// A lead gives an untitled code its title where it is shown. The page is told by the event "titled".

import { csrfToken } from "./page.js";
import { gettext } from "./translation.js";

// Each report that is coded brings a dialog of its own, so `ask` looks these up.
let dialog, form, field, refusal;

// The code in the dialog, and the title that it is known to have.
let asked = null;
let sending = false;

function refuse(reason) {
  refusal.textContent = reason;
  refusal.hidden = !reason;
}

function ask({ axis, node, label }) {
  dialog = document.getElementById("titling");
  form = dialog.querySelector("form");
  field = document.getElementById("titling-title");
  refusal = document.getElementById("titling-refusal");
  if (dialog.open) return;
  asked = { axis, node, seen: "" };
  document.getElementById("titling-code").textContent = label;
  field.value = "";
  refuse("");
  dialog.showModal();
}

function show({ axis, node }, { title, titles }) {
  const name = CSS.escape(`${axis} ${node}`);
  for (const place of document.querySelectorAll(`[data-title-of="${name}"]`)) {
    place.textContent = title;
    place.classList.remove("muted");
  }
  for (const button of document.querySelectorAll(`[data-give-title="${name}"]`)) {
    if (button === document.activeElement) button.parentElement.querySelector("a, button.option")?.focus();
    button.remove();
  }
  document.dispatchEvent(new CustomEvent("titled", { detail: { axis, node, titles } }));
}

async function send(code) {
  const response = await fetch(`${form.dataset.url}?${new URLSearchParams({ axis: code.axis, code: code.node })}`, {
    method: "POST",
    body: new URLSearchParams({ title: field.value, seen: code.seen }),
    headers: { "X-CSRFToken": csrfToken(), Accept: "application/json" },
  });
  if (response.ok) {
    const saved = await response.json();
    if (code === asked) dialog.close();
    show(code, saved);
  } else if (response.status === 409) {
    const { title, reason } = await response.json();
    code.seen = title;
    refuse(reason);
  } else if (response.status === 400) refuse(await response.text());
  else if (response.status === 401) refuse(gettext("You have been signed out, so your last step was not saved."));
  else refuse(gettext("Something went wrong on the server, so your last step was not saved. Try it again."));
}

document.addEventListener("submit", async (event) => {
  if (event.target !== form) return;
  event.preventDefault();
  if (sending || !field.value.trim()) return;
  sending = true;
  try {
    await send(asked);
  } catch {
    refuse(gettext("The server could not be reached, so your last step was not saved. Try it again."));
  } finally {
    sending = false;
  }
});

document.addEventListener("give-title", ({ detail }) => ask(detail));
document.addEventListener("click", ({ target }) => {
  const { giveTitle, label } = target.closest("[data-give-title]")?.dataset ?? {};
  if (!giveTitle) return;
  const [axis, ...node] = giveTitle.split(" ");
  ask({ axis, node: node.join(" "), label });
});
