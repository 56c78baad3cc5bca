// On the real bedside, tell "Check this device" the moment at which a press's results are drawn.
import { post } from "./forms.js";

const LOOK_MS = 1500; // for the person to see that there are results
const screen = document.querySelector("#screen");
const nextFrame = () => new Promise(requestAnimationFrame);

const observer = new MutationObserver(async () => {
  const pictures = [...screen.querySelectorAll(".cases img")];
  if (!pictures.length) return;
  observer.disconnect();
  await Promise.allSettled(pictures.map((each) => each.decode()));
  await nextFrame();
  await nextFrame(); // the first comes before its painting
  await post("/device/check/speed", new URLSearchParams({ answer: "painted" }));
  setTimeout(() => location.assign("/device/check"), LOOK_MS);
});
observer.observe(screen, { childList: true });
