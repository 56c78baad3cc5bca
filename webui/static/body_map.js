// A tap on the body marks the place and chooses its site, which the buttons can overrule.

const NEAR = [0, 3, 6, 9]; // a gloved finger may land this far beside a limb
const map = document.querySelector(".map");
const SIDE = map.viewBox.baseVal.width;
const { elements } = document.querySelector("#form");

function regionNear(point) {
  for (const reach of NEAR) {
    for (let turn = 0; turn < 8; turn++) {
      const angle = (turn * Math.PI) / 4;
      const at = new DOMPoint(point.x + reach * Math.cos(angle), point.y + reach * Math.sin(angle));
      const { x, y } = at.matrixTransform(map.getScreenCTM());
      const site = document.elementFromPoint(x, y)?.dataset.site;
      if (site) return [site, at];
    }
  }
  return [];
}

map.onclick = (event) => {
  const [site, at] = regionNear(new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse()));
  if (!site) return;
  elements.site.value = site;
  elements.x.value = (at.x / SIDE).toFixed(4);
  elements.y.value = (at.y / SIDE).toFixed(4);
  map.querySelector(".mark")?.remove();
  map.insertAdjacentHTML("beforeend", `<g class="mark"><circle cx="${at.x}" cy="${at.y}" r="4"/></g>`);
};
