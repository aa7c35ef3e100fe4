// Paper cannot be clicked, so the folded sections open for printing.

let opened = [];

addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll(".deeper details:not([open]), .behind details:not([open])")];
  for (const section of opened) section.open = true;
});
addEventListener("afterprint", () => {
  for (const section of opened) section.open = false;
});

const chooser = document.querySelector(".chooser");
document.addEventListener("click", ({ target }) => {
  if (chooser?.open && !chooser.contains(target)) chooser.open = false;
});
