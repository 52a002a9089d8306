// Fetches the found cameras' pictures two at a time, which leaves the browser's other connections free for saving.
const waiting = [...document.querySelectorAll("[data-picture]")];

async function showNext() {
  for (let image; (image = waiting.shift()); ) {
    const response = await fetch(image.dataset.picture).catch(() => null);
    if (response?.ok) image.src = URL.createObjectURL(await response.blob());
    else if (response?.headers.get("Content-Type").startsWith("text/plain")) {
      Object.assign(image.nextElementSibling, { hidden: false, textContent: await response.text() });
    }
  }
}
showNext();
showNext();

document.querySelector("[data-tick-all]")?.addEventListener("click", ({ target }) => {
  for (const box of target.form.querySelectorAll("[type=checkbox]")) box.checked = true;
});
