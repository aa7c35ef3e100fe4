// The upload form: dropping files on it, and going on to the preview as soon as there are some.

import { clearTrouble, showTrouble } from "./page.js";
import { gettext } from "./translation.js";

const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const input = form.elements.files;
const sending = document.getElementById("sending");
const limits = JSON.parse(document.getElementById("limits").textContent);

/** What the server would say of too large an upload, or nothing. */
function refusal() {
  const pasted = new Blob([form.elements.text.value]).size;
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, pasted);
  const amounts = { files: input.files.length, pasted, bytes };
  for (const [name, [most, reason]] of Object.entries(limits)) {
    if (amounts[name] > most) return reason;
  }
  return "";
}

function send() {
  if (input.files.length) form.requestSubmit();
}

input.addEventListener("change", send);
form.addEventListener("submit", (event) => {
  const reason = refusal();
  if (reason) {
    event.preventDefault();
    showTrouble(reason);
    input.value = "";
  } else {
    clearTrouble();
    sending.hidden = false;
  }
});
// Back from the preview restores the page as it was left.
addEventListener("pageshow", () => (sending.hidden = true));

form.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
form.addEventListener("dragleave", () => zone.classList.remove("over"));
form.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  zone.classList.remove("over");
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    showTrouble(gettext("That is a folder. Zip it and drop the zip here."));
    return;
  }
  input.files = event.dataTransfer.files;
  send();
});
