// The live camera, as a stream of pictures. Frames that come while the last is being measured are dropped.
import { capture } from "./pictures.js";

/** @type {Record<string, string>} */
const REASONS = {
  NotAllowedError: "The camera was refused. Allow it in the browser's settings for this page, or open a file instead.",
  NotFoundError: "This device has no camera. Open a file instead.",
  NotReadableError: "The camera cannot be started. Another app may be using it.",
};

/** @param {boolean} front @param {AbortSignal} stop */
export async function* cameraPictures(front, stop) {
  if (!navigator.mediaDevices) throw new Error("A browser gives the camera only to pages on HTTPS or localhost.");
  const wish = { facingMode: front ? "user" : "environment", width: { ideal: 1280 }, height: { ideal: 720 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wish }).catch((error) => {
    throw new Error(REASONS[error.name] ?? `The camera cannot be started: ${error.message}`);
  });
  const [track] = stream.getTracks();
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, srcObject: stream });
  let wake = () => {};
  stop.onabort = track.onended = () => wake();
  try {
    await video.play();
    while (!stop.aborted) {
      if (track.readyState === "ended") throw new Error("The camera has stopped.");
      yield capture("camera", video, video.videoWidth, video.videoHeight);
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        if (stop.aborted) wake();
        else video.requestVideoFrameCallback(wake);
      });
    }
  } finally {
    track.stop();
  }
}
