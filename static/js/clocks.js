// Times that pass by themselves. The server sends only when each began or is due, so nothing is sent again as it runs.
const words = document.getElementById("live-words").dataset;
const timeOfDay = document.getElementById("time-of-day");

/** A browser that does not know the home's time zone shows no time, and must still ring. */
function homeTime(nowMs) {
  try {
    return new Date(nowMs).toLocaleTimeString(document.documentElement.lang, { timeStyle: "short", timeZone: timeOfDay.dataset.zone });
  } catch {
    return "";
  }
}

function inWords(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const text = hours >= 10 ? words.manyHours : hours ? words.hours : minutes ? words.minutes : words.moment;
  return text.replace("{hours}", hours).replace("{minutes}", minutes);
}

function asStopwatch(seconds) {
  return seconds >= 3600 ? inWords(seconds) : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function untilDue(seconds) {
  if (seconds > 0) return words.dueIn.replace("{length}", inWords(Math.ceil(seconds / 60) * 60));
  return seconds > -60 ? words.dueNow : words.overdue.replace("{length}", inWords(-seconds));
}

function show(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function showClocks(nowMs) {
  const secondsSince = (startMs) => Math.max(Math.floor((nowMs - startMs) / 1000), 0);
  for (const clock of document.querySelectorAll("[data-since]")) show(clock, asStopwatch(secondsSince(clock.dataset.since)));
  for (const clock of document.querySelectorAll("[data-lasted]")) show(clock, inWords(secondsSince(clock.dataset.lasted)));
  for (const clock of document.querySelectorAll("[data-due]")) show(clock, untilDue(Math.round((clock.dataset.due - nowMs) / 1000)));
  if (timeOfDay) show(timeOfDay, homeTime(nowMs));
}
