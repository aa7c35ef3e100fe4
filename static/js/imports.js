// The upload form: dropping files on it, and going on to the preview as soon as there are some.

import { showTrouble } from "./page.js";

const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const input = form.elements.files;
const sending = document.getElementById("sending");

function send() {
  if (input.files.length > Number(form.dataset.mostFiles)) {
    showTrouble(`That is more than ${form.dataset.mostFiles} files. Put them in one zip and upload that.`);
    input.value = "";
  } else if (input.files.length) {
    form.requestSubmit();
  }
}

input.addEventListener("change", send);
form.addEventListener("submit", () => (sending.hidden = false));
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
    showTrouble("That is a folder. Zip it and drop the zip here.");
    return;
  }
  input.files = event.dataTransfer.files;
  send();
});
