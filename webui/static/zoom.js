// Every picture on the page zooms and pans together: by buttons, a double tap, a drag or a pinch.

const MOST = 8;
const figures = document.querySelectorAll(".zoom");
const fingers = new Map();
let [scale, x, y] = [1, 0, 0]; // the shift is in shares of a figure

function apply(factor = 1) {
  const next = Math.min(Math.max(scale * factor, 1), MOST);
  const within = (shift) => Math.min(Math.max((shift * next) / scale, (1 - next) / 2), (next - 1) / 2);
  [x, y, scale] = [within(x), within(y), next];
  for (const figure of figures) {
    figure.style.touchAction = scale > 1 ? "none" : "pan-y"; // until zoomed, a drag scrolls the page
    for (const image of figure.querySelectorAll("img, svg")) {
      image.style.transform = `translate(${100 * x}%, ${100 * y}%) scale(${scale})`;
    }
  }
  if (factor !== 1) dispatchEvent(new Event("zoomed"));
}

export const zoomOut = () => apply(0);

// Pan until this part of a picture is in the middle, as far as the picture's edges allow.
export function centreOn(part) {
  const [own, frame] = [part, part.closest(".zoom")].map((each) => each.getBoundingClientRect());
  x -= (own.x + own.width / 2 - frame.x) / frame.width - 0.5;
  y -= (own.y + own.height / 2 - frame.y) / frame.height - 0.5;
  apply();
}

function move(event) {
  const last = fingers.get(event.pointerId);
  if (!last) return;
  fingers.set(event.pointerId, event);
  const other = [...fingers.values()].find((each) => each !== event);
  const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
  x += (event.clientX - last.clientX) / event.currentTarget.clientWidth / fingers.size;
  y += (event.clientY - last.clientY) / event.currentTarget.clientHeight / fingers.size;
  apply(other ? apart(event) / apart(last) : 1);
}

for (const figure of figures) {
  figure.onpointerdown = (event) => fingers.set(event.pointerId, event);
  figure.onpointermove = move;
  // The browser would take a quick drag for a fling, and spend the next tap on stopping that.
  figure.addEventListener("touchmove", (event) => scale > 1 && event.preventDefault(), { passive: false });
  figure.onpointerup = figure.onpointercancel = figure.onpointerleave = (event) => fingers.delete(event.pointerId);
  figure.ondblclick = () => apply(scale > 1 ? 0 : 3);
}
for (const button of document.querySelectorAll("[data-zoom]")) button.onclick = () => apply(button.dataset.zoom);
apply();
