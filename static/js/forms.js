// Sends every form from the page, so that the page and what was typed on it stay when sending fails.
import * as drafts from "./drafts.js";
import { words } from "./http.js";

const SLOW_MS = 4000;
const NO_ANSWER_MS = 30000;
const states = new WeakMap();
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
// A form without the token answers an alert by a signed link, and is left to the browser.
const isPosted = (form) => form?.querySelector('[name="csrfmiddlewaretoken"]');
const newCopy = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** `copy` names this filling-in of the form, by which the server knows a repeat. `served` is how the form came. */
function stateOf(form) {
  // A form that came back with errors holds what was typed, and none of that is saved.
  const hasErrors = form.querySelector(".errorlist, .notice.error");
  if (!states.has(form)) states.set(form, { copy: newCopy(), served: hasErrors ? {} : drafts.valuesOf(form) });
  return states.get(form);
}

const keepDraft = (form) => drafts.keep(form, stateOf(form).served, stateOf(form).copy);

function tell(form, level, text, ...offers) {
  const state = stateOf(form);
  if (state.notice?.isConnected && state.notice.textContent === text && "retries" in form.dataset) return;
  state.notice?.remove();
  state.notice = element("p", { className: `notice ${level} form-notice` });
  state.notice.setAttribute("role", "alert");
  state.notice.append(element("span", { textContent: text }), ...offers);
  if (form.closest("main")) form.prepend(state.notice);
  else document.querySelector("main").prepend(state.notice);
  state.notice.scrollIntoView({ block: "center" });
}

const link = (textContent, href, target = "") => element("a", { className: "button small", textContent, href, target });
const button = (textContent, onclick) => element("button", { className: "small", type: "button", textContent, onclick });

async function explain(form, response) {
  const { status, headers } = response;
  const type = headers.get("Content-Type") ?? "";
  if (status === 401) return [words.signedOut, link(words.signIn, `${words.loginUrl}?next=${encodeURIComponent(location.pathname + location.search)}`)];
  if (type.startsWith("text/plain")) return [await response.text()];
  if (type.startsWith("application/json")) {
    const { text, savedAt } = await response.json();
    if (!savedAt) return [text];
    // They have now been told, so sending it once more is meant.
    stateOf(form).copy = newCopy();
    keepDraft(form);
    return [text, link(words.check, savedAt, "_blank")];
  }
  if (status === 403) return [words.forbidden, button(words.reload, () => location.reload())];
  if (status === 404) return [words.gone];
  return [status >= 400 && status < 500 ? words.refused : `${words.failed} ${words.urgent}`];
}

async function download(response) {
  const name = response.headers.get("Content-Disposition").match(/filename="([^"]+)"/)?.[1] ?? "";
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function goTo(url) {
  if (url.pathname !== location.pathname) return location.assign(url);
  location.replace(url);
  // An address that differs only after its # loads nothing by itself.
  if (url.hash && url.search === location.search) location.reload();
}

/** Resolves to whether the browser is leaving the page. */
async function send(form, submitter) {
  const data = new FormData(form);
  if (submitter?.name) data.append(submitter.name, submitter.value);
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const response = await fetch(url, { method: "POST", body, headers: { "X-Form-Copy": stateOf(form).copy } });
  if (response.status === 204 && response.headers.has("Location")) {
    const next = new URL(response.headers.get("Location"), url);
    const hasSignedOut = next.pathname === words.loginUrl && url.pathname !== words.loginUrl;
    await (hasSignedOut ? drafts.dropOlderThan(0) : drafts.drop(form));
    goTo(next);
    return true;
  }
  if (response.ok && response.headers.has("Content-Disposition")) {
    await download(response);
    stateOf(form).notice?.remove();
  } else if (response.ok) {
    // The answer is a page that the server could not keep for us to fetch, so the browser must ask for it itself.
    stateOf(form).isLeftToBrowser = true;
    form.requestSubmit(submitter);
  } else tell(form, "error", ...(await explain(form, response)));
  return false;
}

// On the window, so that a form with a script of its own has had its turn.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!isPosted(form) || stateOf(form).isLeftToBrowser) return;
  if (event.defaultPrevented) return drafts.drop(form);
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  keepDraft(form);
  const timers = [setTimeout(() => tell(form, "warning", words.slow), SLOW_MS)];
  const noAnswer = () => {
    tell(form, "error", `${words.unreachable} ${words.urgent}`);
    form.removeAttribute("aria-busy");
    form.dispatchEvent(new Event("unanswered"));
  };
  // A late answer still counts. A large file may rightly take much longer.
  if (form.enctype !== "multipart/form-data") timers.push(setTimeout(noAnswer, NO_ANSWER_MS));
  const isLeaving = await send(form, submitter).catch(noAnswer);
  timers.forEach(clearTimeout);
  // The next page may never come, as when the user stops it. Sending again is safe.
  setTimeout(() => form.removeAttribute("aria-busy"), isLeaving ? NO_ANSWER_MS : 0);
  stateOf(form).isSent ||= isLeaving;
});

for (const name of ["input", "change"]) {
  addEventListener(name, ({ target: { form } }) => isPosted(form) && states.has(form) && keepDraft(form));
}

addEventListener("click", (event) => {
  // On a fast link the second half of a double tap lands on the next page, and on whatever button is there.
  const pressed = event.target.closest("button");
  if (event.detail > 1 && pressed?.type === "submit" && isPosted(pressed.form)) event.preventDefault();
  // Cancel, Skip and their like.
  const left = event.target.closest(".actions a:not(.danger)")?.closest("form");
  if (isPosted(left)) drafts.drop(left);
});

// Back can bring the page out of the browser's memory, with a form that has been saved still filled in.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && [...document.forms].some((form) => states.get(form)?.isSent)) location.reload();
});

async function resume(form) {
  const state = stateOf(form);
  const draft = await drafts.restore(form);
  if (draft) {
    state.copy = draft.copy;
    const time = new Date(draft.at).toLocaleTimeString(document.documentElement.lang, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
    const discard = () => drafts.drop(form).then(() => location.replace(location.pathname + location.search));
    tell(form, "warning", words.restored.replace("{time}", time), button(words.discard, discard));
  } else keepDraft(form);
}

drafts.dropOlderThan();
for (const form of [...document.forms].filter(isPosted)) {
  // After Back, a browser would put old values into the fresh page, and the server would take them for new edits.
  form.setAttribute("autocomplete", "off");
  resume(form);
}
