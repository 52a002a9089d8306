// Shows what to do about a red flag as soon as it is tapped, even if the server cannot be reached.
const RETRY_MS = 3000;
const prompt = document.getElementById("flag-prompt");
const form = prompt.closest("form");

function showPrompt() {
  const level = ["grave", "red"].find((name) => form.querySelector(`[data-flag="${name}"]:checked`));
  prompt.hidden = !level;
  for (const part of prompt.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== level;
}

// It listens on the way down, since the change that restores a draft does not bubble.
form.addEventListener("change", ({ target, isTrusted }) => {
  showPrompt();
  // Someone who may need CPR cannot wait for the other answers, and saving calls colleagues.
  if (isTrusted && target.dataset.flag === "grave") form.requestSubmit();
}, true);
prompt.querySelector(".dial")?.addEventListener("click", () => form.requestSubmit());
showPrompt();

// Whoever has found a red flag has their hands full, so the call to colleagues is sent again until it gets through.
form.addEventListener("unanswered", () => {
  if (prompt.hidden) return;
  form.dataset.retries = "";
  setTimeout(() => form.requestSubmit(), RETRY_MS);
});
