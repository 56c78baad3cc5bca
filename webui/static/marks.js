// On a large map, the marks keep one readable size however far it is zoomed. A mark whose number
// would cover another's is a plain dot, until zooming makes room for it.

const LETTERS = 8; // the size of a number within its mark, in the map's units
const ROOM = 1.6; // between two numbered marks, in such sizes

const precedence = (mark) => (mark.matches(".current") ? 0 : parseInt(mark.textContent));

export function arrangeMarks() {
  const map = document.querySelector(".zoom .map:not([hidden])");
  if (!map) return;
  const readable = 1.02 * parseFloat(getComputedStyle(map).fontSize);
  const toScreen = map.getScreenCTM();
  map.style.setProperty("--mark", readable / LETTERS / toScreen.a);
  const numbered = [];
  for (const mark of [...map.querySelectorAll(".mark")].sort((a, b) => precedence(a) - precedence(b))) {
    const { e: x, f: y } = toScreen.multiply(mark.transform.baseVal[0].matrix);
    const isCovering = numbered.some((other) => Math.hypot(other.x - x, other.y - y) < ROOM * readable);
    mark.classList.toggle("dot", isCovering);
    if (!isCovering) numbered.push({ mark, x, y });
  }
  map.append(...numbered.map(({ mark }) => mark).reverse()); // what comes last is drawn on top
}
