// Sends a file in pieces, so that neither the server nor a proxy need take it whole, and a lost piece is sent again.
import { post, sleep } from "./http.js";

const TRIES = 5;
const form = document.querySelector("[data-upload]");
const [button, bar, problem] = ["button", "progress", "[role=alert]"].map((part) => form.querySelector(part));

async function sendPiece(url, piece) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(url, piece, { headers: { "Content-Type": "application/octet-stream" }, timeoutMs: 300000 });
    } catch (error) {
      if (error.status < 500 || attempt === TRIES) throw error;
      await sleep(2000 * attempt);
    }
  }
}

async function send(file) {
  const details = new FormData(form);
  details.delete("file");
  details.set("name", file.name);
  details.set("size_bytes", file.size);
  const { pieces, page, piece_bytes: pieceBytes } = await (await post(location.pathname, details)).json();
  for (let offset = 0; offset < file.size; offset += pieceBytes) {
    bar.value = offset / file.size;
    await sendPiece(`${pieces}?offset=${offset}`, file.slice(offset, offset + pieceBytes));
  }
  location.assign(page);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = problem.hidden = true;
  bar.parentElement.hidden = false;
  try {
    await send(form.elements.file.files[0]);
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
    bar.parentElement.hidden = true;
    button.disabled = false;
  }
});
