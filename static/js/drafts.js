// Keeps what was typed into a form in this tab's storage, encrypted with a key that only the user's own pages carry.
const PREFIX = "draft:";
const LASTS_MS = 12 * 3600000;
const SHOWN = "shown:"; // The digest of the stored value that a field showed: see residents/forms/stale.py.
const keyText = document.querySelector('meta[name="draft-key"]')?.content;
const key = keyText && crypto.subtle?.importKey("raw", Uint8Array.from(keyText.match(/../g), (pair) => parseInt(pair, 16)), "AES-GCM", false, ["encrypt", "decrypt"]);
let queue = Promise.resolve();

/** Encrypting takes a moment, and a draft must not be written after it was dropped. Storage may be off or full. */
const inTurn = (work) => (queue = queue.then(work).catch(() => null));

const isChoice = (control) => control.type === "checkbox" || control.type === "radio";
// An address can hold a camera's password or a service's key.
const isSecret = (control) => ["password", "file"].includes(control.type) || control.autocomplete === "one-time-code" || (control.matches("input") && /:\/\/|:\S*@|pass\w*=|pwd=/i.test(control.value));
const isKept = (control) => control.name && control.matches("input, select, textarea") && (control.type !== "hidden" || "draft" in control.dataset) && !isSecret(control);
const controlsOf = (form) => [...form.elements].filter(isKept);
const shownInput = (form, name) => form.elements.namedItem(SHOWN + name);

function slotOf(form) {
  const query = new URLSearchParams(location.search);
  query.delete("sent");
  const target = (form.getAttribute("action") ?? "").split("?")[0];
  const twins = [...document.forms].filter((other) => (other.getAttribute("action") ?? "").split("?")[0] === target);
  return `${PREFIX}${location.pathname}?${query} ${target} ${twins.indexOf(form)}`;
}

/** Each field's name, with the list of values that it would send. */
export function valuesOf(form) {
  const values = {};
  for (const control of controlsOf(form)) {
    const own = control.options ? [...control.selectedOptions].map((option) => option.value) : isChoice(control) && !control.checked ? [] : [control.value];
    values[control.name] = [...(values[control.name] ?? []), ...own];
  }
  return values;
}

const differing = (values, others) => Object.keys(values).filter((name) => JSON.stringify(values[name]) !== JSON.stringify(others[name]));

/** Keeps the fields that differ from `served`, and the name under which the server knows this copy of the form. */
export function keep(form, served, copy) {
  const values = valuesOf(form);
  const fields = differing(values, served).map((name) => ({ name, values: values[name], shown: shownInput(form, name)?.dataset.clashed ?? shownInput(form, name)?.value }));
  if (!key || !fields.length) return drop(form);
  const slot = slotOf(form);
  return inTurn(async () => {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await key, new TextEncoder().encode(JSON.stringify({ fields, copy })));
    sessionStorage.setItem(slot, JSON.stringify({ at: Date.now(), iv: [...iv], sealed: [...new Uint8Array(sealed)] }));
  });
}

export function drop(form) {
  const slot = slotOf(form);
  return inTurn(() => sessionStorage.removeItem(slot));
}

export function dropOlderThan(ageMs = LASTS_MS) {
  return inTurn(() => {
    for (const slot of Object.keys(sessionStorage).filter((name) => name.startsWith(PREFIX))) {
      if (Math.abs(Date.now() - JSON.parse(sessionStorage.getItem(slot)).at) >= ageMs) sessionStorage.removeItem(slot);
    }
  });
}

function fill(form, { name, values, shown }) {
  for (const control of controlsOf(form).filter((control) => control.name === name)) {
    if (control.options) [...control.options].forEach((option) => (option.selected = values.includes(option.value)));
    else if (isChoice(control)) control.checked = values.includes(control.value);
    else control.value = values[0];
    control.closest("details")?.setAttribute("open", "");
    control.dispatchEvent(new Event("change"));
  }
  // The server must still notice if somebody else has changed this field since it was typed.
  if (shown && shownInput(form, name)) shownInput(form, name).value = shown;
}

/** Puts a draft back. Resolves to its time and its copy's name, or to nothing if that changed no field. */
export function restore(form) {
  const slot = slotOf(form);
  return inTurn(async () => {
    const stored = key && JSON.parse(sessionStorage.getItem(slot));
    if (!stored) return null;
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: new Uint8Array(stored.iv) }, await key, new Uint8Array(stored.sealed));
    const { fields, copy } = JSON.parse(new TextDecoder().decode(plain));
    const before = valuesOf(form);
    fields.forEach((field) => fill(form, field));
    return differing(valuesOf(form), before).length ? { at: stored.at, copy } : null;
  });
}
