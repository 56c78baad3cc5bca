// Typing and zooming ask nothing of the daemon, but they put off the lock too.
import { post } from "./forms.js";

const TOUCH_EVERY_MS = 20_000;
let touched = Date.now();

addEventListener("pointerdown", () => {
  if ("signedIn" in document.body.dataset && Date.now() - touched > TOUCH_EVERY_MS) {
    touched = Date.now();
    post("/touch").catch(() => {});
  }
});
