// What every page shares: the CSRF token, failed requests, the theme, and a few data-attributes.

/** Read at each request, because signing in again in another tab replaces it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )(?:\w+_)?csrftoken=([^;]+)/)?.[1] ?? "";
}

const trouble = document.getElementById("trouble");

export function showTrouble(text, { signIn = false } = {}) {
  trouble.replaceChildren(text);
  if (signIn) {
    const link = Object.assign(document.createElement("a"), { textContent: "Sign in again", target: "_blank" });
    link.href = document.body.dataset.login;
    trouble.append(" ", link);
  }
  trouble.hidden = false;
}

export function clearTrouble() {
  trouble.hidden = true;
}

/** Whether a key press is meant for a field, a dialog or the browser, and so is no shortcut. */
export function isTyping(event) {
  const field = event.target.closest?.("textarea, select, input:not([type=radio], [type=checkbox])");
  return Boolean(field || document.querySelector("dialog[open]") || event.altKey || event.ctrlKey || event.metaKey);
}

const on = (name, handler) => document.addEventListener(name, handler);

on("htmx:configRequest", (event) => (event.detail.headers["X-CSRFToken"] = csrfToken()));
on("htmx:afterRequest", (event) => event.detail.successful && event.detail.requestConfig.verb !== "get" && clearTrouble());
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  on(name, () => showTrouble("The server could not be reached, so your last step was not saved. Try it again."));
}
on("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401) showTrouble("You have been signed out, so your last step was not saved.", { signIn: true });
  else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) showTrouble(xhr.responseText);
  else showTrouble("Something went wrong on the server, so your last step was not saved. Try it again.");
});

// A finished job changes what its page shows, but a half-filled form is worth more than fresh figures.
let edited = false;
on("input", (event) => (edited ||= event.target.form?.method === "post"));
on("job-ended", () => edited || location.reload());

on("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  const token = event.target.elements.csrfmiddlewaretoken;
  if (token) token.value = csrfToken() || token.value;
});
on("change", (event) => event.target.closest("[data-autosubmit]") && event.target.form.requestSubmit());

function markTheme() {
  for (const button of document.querySelectorAll("[data-theme-url] button")) {
    button.setAttribute("aria-pressed", button.value === document.documentElement.dataset.theme);
  }
}
markTheme();

on("click", async ({ target }) => {
  const account = document.querySelector(".account[open]");
  if (account && !account.contains(target)) account.open = false;
  const button = target.closest("button");
  if (!button) return;
  const { copy, opens } = button.dataset;
  const themeUrl = button.parentElement?.dataset.themeUrl;
  if (themeUrl) {
    document.documentElement.dataset.theme = button.value;
    markTheme();
    const body = new URLSearchParams({ theme: button.value });
    fetch(themeUrl, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() } });
  } else if (opens) {
    document.getElementById(opens).showModal();
  } else if ("closes" in button.dataset) {
    button.closest("dialog").close();
  } else if ("print" in button.dataset) {
    print();
  } else if (copy) {
    const source = document.getElementById(copy);
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    // The clipboard API exists only over HTTPS and on this machine.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.innerText);
    else document.execCommand("copy");
    button.textContent = "Copied";
  }
});

// A key presses the visible control whose data-key it is.
on("keydown", (event) => {
  if (isTyping(event) || event.repeat || event.key.length !== 1) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control?.offsetParent) return;
  event.preventDefault();
  control.click();
});
