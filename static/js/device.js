// The page on a phone, tablet or laptop that is a camera.
import { post, sleep } from "./http.js";
import { Publisher } from "./publisher.js";
import { converse, relay, stopAsking } from "./voice.js";
import { stayAwake } from "./wake.js";

const DIM_AFTER_MS = 30000;
const LOW_BATTERY = 20;
const part = (id) => document.getElementById(id);
const publisher = new Publisher(part("preview"));
const battery = await navigator.getBattery?.();
let activeAt = performance.now();
let [hasBeenTapped, askedForMicrophone] = [false, false];
let leasedAt = null;
let notice = { text: "", until: 0 };

const showForAWhile = (text) => (notice = { text, until: performance.now() + 10000 });

function showProblem(text) {
  part("problem").textContent = text;
  part("problem").hidden = !text;
}

function show(state) {
  for (const message of state.messages) {
    relay(message, state.language);
    if (message.text) showForAWhile(message.text);
  }
  const spoken = converse(state);
  part("speech").textContent = performance.now() < notice.until ? notice.text : spoken;
  part("status").textContent = state.statusText;
  for (const element of document.querySelectorAll("[data-word], #speech")) element.lang = state.language;
  for (const button of document.querySelectorAll("[data-word]")) button.textContent = state.words[button.dataset.word];
  part("fine").hidden = !state.incident;
  part("pause").hidden = !state.mayPause || state.paused || Boolean(state.incident);
  part("resume").hidden = !state.snoozed;
  part("unmute").hidden = hasBeenTapped || Boolean(state.incident);
  showProblem(state.paused ? "" : publisher.problem);
  if (part("speech").textContent) activeAt = performance.now();
}

async function prepareMicrophone() {
  // Asked at set-up: someone on the floor cannot answer a permission prompt.
  askedForMicrophone = true;
  const stream = await navigator.mediaDevices?.getUserMedia({ audio: true }).catch(() => null);
  stream?.getTracks().forEach((track) => track.stop());
}

async function exchange() {
  const percent = battery && !battery.charging ? Math.round(battery.level * 100) : "";
  part("battery").hidden = percent === "" || percent > LOW_BATTERY;
  const state = await (await post("state", new URLSearchParams({ battery: percent }), { timeoutMs: 5000 })).json();
  if (state.paused || (leasedAt && state.leasedAt !== leasedAt)) publisher.stop(); // Another node has the camera now.
  leasedAt = state.leasedAt;
  if (!state.paused) publisher.keepUp(!["offline", "new"].includes(state.status), state.iceServers);
  if (state.listen && !askedForMicrophone) prepareMicrophone();
  show(state);
}

document.addEventListener("click", async ({ target }) => {
  if (!hasBeenTapped) window.speechSynthesis?.speak(new SpeechSynthesisUtterance("")); // iOS lets a page speak only after this.
  [hasBeenTapped, activeAt] = [true, performance.now()];
  if (target.id === "switch") publisher.switchLens();
  const button = target.dataset.press;
  if (!button) return;
  stopAsking();
  try {
    await post("press", new URLSearchParams({ button }));
  } catch {
    part("speech").textContent = showForAWhile("That did not get through. Call out, or use the call bell.").text;
  }
});

navigator.mediaDevices?.enumerateDevices().then((devices) => {
  part("switch").hidden = !("ontouchstart" in window) && devices.filter(({ kind }) => kind === "videoinput").length < 2;
});
stayAwake();
while (true) {
  try {
    await exchange();
  } catch (error) {
    if (error.status === 401) {
      publisher.stop();
      location.reload();
      break;
    }
    part("status").textContent = "Not watching";
    showProblem("The server cannot be reached, so falls are not noticed and Help will not work. Trying again…");
  }
  document.querySelector(".device").classList.toggle("dim", performance.now() - activeAt > DIM_AFTER_MS);
  await sleep(1000);
}
