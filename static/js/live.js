// The socket, the clocks and the alarm, on every signed-in page and wall display.
import { showClocks } from "./clocks.js";
import { fitToScreen } from "./fit.js";
import { post } from "./http.js";
import { hasJustChanged, patch, update } from "./regions.js";
import { chime, isBlocked, overrideSilentMode, playTest, ring } from "./sound.js";
import { stayAwake } from "./wake.js";

const SILENCE_MS = 7000; // The server speaks every two seconds.
const [SIGNED_OUT, ACCESS_CHANGED] = [4401, 4403];
const page = document.querySelector("[data-live]").dataset.live;
const isBoard = page === "board" || page === "wall";
const soundBanner = document.getElementById("sound-blocked"); // Only those who answer alerts have one. Other pages stay quiet.
const words = document.getElementById("live-words").dataset;
const title = document.title;
const announced = new Set();
let socket, heardAt, triedAt;
let serverAheadMs = 0;
let signedOut = false;
let isStale = false; // The server is there, but its database is not.

const loudest = () => ["urgent", "night", "gentle"].find((name) => document.querySelector(`[data-sound="${name}"]`));

/** It may be this page's own form that changed the access, and its answer leads elsewhere. */
function reloadOnceSent() {
  if (document.querySelector("form[aria-busy]")) setTimeout(reloadOnceSent, 500);
  else location.assign(location.href);
}

function connect() {
  socket?.close();
  triedAt = Date.now();
  const query = new URLSearchParams({ page, language: document.documentElement.lang });
  const mine = (socket = new WebSocket(`${location.origin.replace("http", "ws")}/live?${query}`));
  socket.onmessage = ({ data }) => {
    const { now, regions, children, stale } = JSON.parse(data);
    if (signedOut) return location.assign(location.href); // Signed in again, in another tab.
    [heardAt, serverAheadMs] = [Date.now(), now - Date.now()];
    for (const [name, html] of Object.entries(regions)) update(document.querySelector(`[data-region="${name}"]`), html);
    Object.entries(children).forEach(([id, html]) => patch(document.getElementById(id), html));
    isStale = stale;
    announceNewAlerts();
    tick();
    if (isBoard && Object.keys({ ...regions, ...children }).length) fitToScreen();
  };
  socket.onclose = ({ code }) => {
    if (mine !== socket) return;
    if (code === ACCESS_CHANGED) return reloadOnceSent();
    if (code === SIGNED_OUT) {
      signedOut = true;
      document.querySelectorAll("main, [data-region]").forEach((part) => part.replaceChildren());
    }
    heardAt = Math.min(heardAt, Date.now() - SILENCE_MS + 2500); // Time for one quiet reconnection.
  };
}

/** A night rule's card keeps its id when it goes from a notice to ringing, and is then announced again. */
function announceNewAlerts() {
  const cards = [...document.querySelectorAll('.alert[data-sound]:not([data-sound=""])')];
  const nameOf = (card) => `${card.id} ${card.dataset.sound}`;
  const first = cards.find((card) => !announced.has(nameOf(card)));
  cards.forEach((card) => announced.add(nameOf(card)));
  if (!first) return;
  const { sound } = first.dataset;
  if (sound !== "urgent" && loudest() === "urgent") return; // Nothing interrupts a fall.
  document.getElementById("announcement").textContent = first.querySelector("header div").textContent;
  if (sound === "urgent") [window, first.parentElement].forEach((part) => part.scrollTo({ top: 0 }));
  if (sound === "notice") chime();
  else ring(null); // So that the tune starts again at once.
}

function tick() {
  const lost = signedOut || Date.now() - heardAt > SILENCE_MS;
  const waitedMs = Date.now() - triedAt;
  if ((socket.readyState === WebSocket.CLOSED && waitedMs > 1000) || (lost && waitedMs > SILENCE_MS)) connect();
  document.body.classList.toggle("disconnected", lost || isStale);
  document.getElementById("connection-lost").hidden = !lost || signedOut;
  document.getElementById("signed-out").hidden = !signedOut;
  const alarm = loudest();
  document.title = lost || isStale ? `${words.noConnection} · ${title}` : alarm ? `${words.alert} · ${title}` : title;
  showClocks(Date.now() + serverAheadMs);
  if (!soundBanner) return;
  const broken = lost || document.querySelector('[data-region="banners"] .alarm');
  soundBanner.hidden = !isBlocked() || (!isBoard && !alarm);
  const isForSomeone = alarm === "urgent" || (alarm === "night" && !lost);
  ring(broken && isBoard && !isForSomeone ? "lost" : alarm);
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-post]");
  if (!button || hasJustChanged(button.closest("[data-region] > *"))) return;
  const messages = document.getElementById("messages");
  button.disabled = true;
  try {
    const next = (await post(button.dataset.post)).headers.get("Location");
    if (next) location.assign(next);
    messages.replaceChildren();
  } catch (error) {
    messages.replaceChildren(Object.assign(document.createElement("p"), { className: "notice warning", textContent: error.message }));
    scrollTo({ top: 0 });
  }
  button.disabled = false;
});

if (page !== "other") {
  const staySignedIn = () => post(page === "wall" ? "/wall/stay-signed-in/" : "/stay-signed-in/").catch(() => {});
  staySignedIn();
  setInterval(staySignedIn, 3600000);
}
if (isBoard) {
  overrideSilentMode();
  const maySleep = document.getElementById("may-sleep");
  stayAwake((isHeld) => (maySleep.hidden = isHeld));
  document.getElementById("test-sound").addEventListener("click", async () => {
    await playTest();
    const advice = document.getElementById("test-sound-advice");
    advice.hidden = false;
    setTimeout(() => (advice.hidden = true), 30000);
  });
}
heardAt = Date.now();
document.body.style.setProperty("--not-known", JSON.stringify(words.notKnown));
connect();
showClocks(Date.now());
if (isBoard) fitToScreen();
setInterval(tick, 500);
