// One step of "Check this device". The daemon tests a button or the LED only while this page asks.
import { post } from "./forms.js";

const EVERY_MS = 300;
const NEXT = "/device/check/next";
const CROSSES = [[0.08, 0.1], [0.92, 0.1], [0.92, 0.9], [0.08, 0.9], [0.5, 0.5]]; // shares of the screen

async function watch() {
  const news = await fetch(`${location.pathname}/news.json`).then((reply) => reply.json()).catch(() => null);
  if (news?.answered) location.assign(NEXT);
  else setTimeout(watch, EVERY_MS);
}

// A tap anywhere counts, so that a panel whose touch is far off can finish the step too.
async function measureTouch({ target: button }) {
  const cover = document.querySelector("#crosses");
  const height = Math.round(document.querySelector(".bar").offsetHeight);
  let miss = 0;
  cover.hidden = false;
  button.blur();
  for (const [across, down] of CROSSES) {
    const [x, y] = [across * innerWidth, down * innerHeight];
    Object.assign(cover.firstChild.style, { left: `${x}px`, top: `${y}px` });
    const tap = await new Promise((done) => cover.addEventListener("pointerdown", done, { once: true }));
    miss = Math.max(miss, Math.round(Math.hypot(tap.clientX - x, tap.clientY - y)));
  }
  await post(location.pathname, new URLSearchParams({ answer: "touched", miss, button: height }));
}

if (document.querySelector("#live")) import("./live.js");
document.querySelector("#begin")?.addEventListener("click", measureTouch);
watch();
