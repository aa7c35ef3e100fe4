// The scripts' texts in the page's language. `makemessages -d djangojs` finds them by these functions' names.
//
// The catalogue comes within the page, so it costs no request and is there when the server is not. English has none.

const source = document.getElementById("catalogue");
const { messages, forms } = source ? JSON.parse(source.textContent) : { messages: {}, forms: [] };

/** The message in pieces, with each {name} replaced by that field. A field may be an element. */
export function withFields(message, fields) {
  return message.split(/(\{\w+\})/).map((piece) => {
    const name = piece.match(/^\{(\w+)\}$/)?.[1];
    return fields[name] ?? piece;
  });
}

export function gettext(message, fields = {}) {
  return withFields(messages[message] || message, fields).join("");
}

/** `count` chooses the form, and is a field too. */
export function ngettext(singular, plural, count, fields = {}) {
  const form = forms[count < 100 ? count : 100 + (count % 100)];
  const english = count === 1 ? singular : plural;
  return withFields(messages[singular]?.[form] || english, { count, ...fields }).join("");
}
