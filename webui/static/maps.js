// A page with the body map or an overview: its sheets, its zoom, and the marks that open a record.
import { forget } from "./body_map.js";
import { arrangeMarks } from "./marks.js";
import { centreOn, zoomOut } from "./zoom.js";

const REACH = 30; // pixels from a tap to the mark that it means
const form = document.querySelector("[data-placing]");
const tabs = document.querySelectorAll("[data-show]");
const shown = (selector) => [...document.querySelectorAll(`.map:not([hidden]) ${selector}`)];

for (const tab of tabs) {
  tab.onclick = () => {
    for (const each of tabs) each.ariaPressed = String(each === tab);
    for (const map of document.querySelectorAll("[data-sheet]")) map.toggleAttribute("hidden", map.dataset.sheet !== tab.dataset.show);
    zoomOut();
  };
}

// A site that is chosen by its name has no point, so a dot on the leg is never labelled "Face".
form?.addEventListener("change", ({ target }) => target.name === "site" && forget(form));

function openNearest({ clientX, clientY }) {
  const distance = (mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  const [nearest] = shown("[data-url]").sort((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < REACH) location.assign(nearest.dataset.url);
}

function followMark({ target, type }) {
  const [mark] = shown(".mark.current circle");
  if (mark && target.closest(type === "click" ? "[data-zoom]" : ".zoom")) centreOn(mark);
}

addEventListener("click", (event) => event.target.closest(".map") && openNearest(event));
addEventListener("click", followMark);
addEventListener("dblclick", followMark);
for (const change of ["click", "zoomed", "resize"]) addEventListener(change, arrangeMarks);
arrangeMarks();
