// A tap or a stroke on the picture is posted as the border, once the finger lifts.

const TAP_PIXELS = 16; // a stroke that stays within so many is a tap
const MOST_POINTS = 400;
const figure = document.querySelector("#outline");
const image = figure.querySelector("img");
const form = document.querySelector("#form");
let points = [];

const draw = () => figure.querySelector("polygon").setAttribute("points", points.join(" "));

function add(event) {
  const box = figure.getBoundingClientRect();
  points.push([event.clientX - box.left, event.clientY - box.top]);
  draw();
}

// The picture is centred in its figure, at the largest size that fits.
function shares([x, y]) {
  const scale = Math.min(figure.clientWidth / image.naturalWidth, figure.clientHeight / image.naturalHeight);
  const share = (at, room, length) => Number(Math.min(Math.max(0.5 + (at - room / 2) / (length * scale), 0), 1).toFixed(4));
  return [share(x, figure.clientWidth, image.naturalWidth), share(y, figure.clientHeight, image.naturalHeight)];
}

figure.onpointerdown = (event) => {
  if (!event.isPrimary) return;
  figure.setPointerCapture(event.pointerId);
  points = [];
  add(event);
};
figure.onpointermove = (event) => event.isPrimary && figure.hasPointerCapture(event.pointerId) && add(event);
figure.onpointerup = (event) => {
  if (!event.isPrimary || !points.length) return;
  const [x, y] = points[0];
  const isTap = points.every(([u, v]) => Math.hypot(u - x, v - y) < TAP_PIXELS);
  const step = Math.ceil(points.length / MOST_POINTS);
  form.elements.places.value = JSON.stringify((isTap ? [points[0]] : points.filter((_, i) => i % step === 0)).map(shares));
  form.requestSubmit();
};
form.addEventListener("refused", () => {
  points = [];
  draw();
});
