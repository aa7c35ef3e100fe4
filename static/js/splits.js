// The mending page: keeps the keyboard's place across steps, and warns before unsaved steps are lost.

let position = null;
let saving = false;

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  position = target.closest(".piece")?.dataset.start ?? null;
});

document.addEventListener("htmx:afterSettle", () => {
  if (position === null) return;
  const piece = [...document.querySelectorAll(".piece")].findLast(
    (each) => Number(each.dataset.start) <= Number(position),
  );
  const lost = document.activeElement === document.body;
  const next = piece?.querySelector(".cut") ?? (lost && piece?.querySelector(":enabled"));
  if (next) next.focus({ preventScroll: true });
});

document.addEventListener("submit", ({ target }) => (saving = target.id === "draft"));

addEventListener("beforeunload", (event) => {
  if (!saving && document.querySelector("[data-unsaved]")) event.preventDefault();
});
