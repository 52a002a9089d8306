/** Keeps the screen on. The browser drops the lock whenever the page is hidden. */
export function stayAwake() {
  const request = () => navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", () => document.hidden || request());
  document.addEventListener("click", request, { once: true });
  request();
}
