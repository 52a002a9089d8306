// Puts the server's HTML into the page. What has not changed is left alone, so it keeps its focus.
const sources = new WeakMap();
const SETTLE_MS = 600;
const changedAt = new WeakMap();

/** A button that has only just appeared under a finger was not what the finger was aiming at. */
export const hasJustChanged = (card) => performance.now() - (changedAt.get(card) ?? -SETTLE_MS) < SETTLE_MS;

export function update(region, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const before = [...region.children];
  const focusedId = before.find((child) => child.contains(document.activeElement))?.id;
  const after = [...template.content.children].map((fresh) => {
    sources.set(fresh, fresh.outerHTML);
    return before.find((child) => sources.get(child) === fresh.outerHTML) ?? fresh;
  });
  before.filter((child) => !after.includes(child)).forEach((child) => child.remove());
  const mainButton = (card) => card.querySelector("[data-post]")?.dataset.post;
  after.forEach((child, index) => {
    if (region.children[index] !== child) region.insertBefore(child, region.children[index] ?? null);
    if (before[index] && mainButton(before[index]) !== mainButton(child)) changedAt.set(child, performance.now());
  });
  const focused = focusedId && document.getElementById(focusedId);
  if (focused && !focused.contains(document.activeElement)) {
    (focused.querySelector("button, a") ?? focused).focus({ preventScroll: true });
  }
}

export function patch(child, html) {
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
  const hadFocus = child.contains(document.activeElement);
  sources.set(fresh, fresh.outerHTML);
  child.replaceWith(fresh);
  if (hadFocus) (fresh.querySelector("button, a") ?? fresh).focus({ preventScroll: true });
}

for (const child of document.querySelectorAll("[data-region] > *")) sources.set(child, child.outerHTML);
