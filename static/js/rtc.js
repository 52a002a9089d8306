import { post, sleep } from "./http.js";

/** One offer and one answer, as in WHIP. */
export async function negotiate(peer, url) {
  await peer.setLocalDescription(await peer.createOffer());
  for (let waited = 0; peer.iceGatheringState !== "complete" && waited < 3000; waited += 50) await sleep(50);
  const headers = { "Content-Type": "application/sdp" };
  const response = await post(url, peer.localDescription.sdp, { headers, timeoutMs: 20000 });
  await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
}
