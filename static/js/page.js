// Small features that any page may ask for with a data- attribute.
import { sleep, words } from "./http.js";

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-print]")) print();
  const copy = target.closest("[data-copy]");
  if (copy) {
    await navigator.clipboard.writeText(document.getElementById(copy.dataset.copy).textContent);
    copy.textContent = words.copied;
  }
  const seek = target.closest("[data-seek]");
  if (seek) document.querySelector("video").currentTime = Number(seek.dataset.seek);
});

document.addEventListener("change", ({ target }) => {
  const limit = target.dataset.maxBytes;
  if (!limit) return;
  target.setCustomValidity(target.files[0]?.size > limit ? words.tooLarge.replace("{size}", limit / 1e6) : "");
  target.reportValidity();
});

for (const select of document.querySelectorAll("[data-guess-time-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

for (const note of document.querySelectorAll("[data-utc-offset]")) {
  note.hidden = Number(note.dataset.utcOffset) === new Date().getTimezoneOffset() * -60;
}

async function keepFresh(part) {
  while (part.hasAttribute("data-refresh")) {
    await sleep(1500);
    try {
      const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      const fresh = page.getElementById(part.id);
      if (!fresh) return location.assign(location.href);
      if (fresh.innerHTML !== part.innerHTML) part.innerHTML = fresh.innerHTML;
      part.toggleAttribute("data-refresh", fresh.hasAttribute("data-refresh"));
    } catch {
      // The banner says when the connection is lost.
    }
  }
}
document.querySelectorAll("[data-refresh]").forEach(keepFresh);
