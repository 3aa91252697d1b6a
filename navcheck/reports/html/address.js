// Keeps the list's filters, search and open case in the address, as in "#verdict=unsafe&q=acme&case=c-12".

const VIEW_KEYS = ["verdict", "stage", "type", "tag", "q", "case"];

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(VIEW_KEYS.map((key) => [key, given.get(key) ?? ""]));
}

function addressOf(view) {
  return `#${new URLSearchParams(VIEW_KEYS.filter((key) => view[key]).map((key) => [key, view[key]]))}`;
}

/** With `asNewStep`, Back returns to the view before this one. */
function putInAddress(view, asNewStep) {
  if (addressOf(view) === addressOf(viewInAddress())) return;
  history[asNewStep ? "pushState" : "replaceState"](null, "", addressOf(view));
}
