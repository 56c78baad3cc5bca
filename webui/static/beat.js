// The kiosk restarts the browser unless it hears that a page of ours is drawn and has a control.

const EVERY_MS = 5000;

function beat() {
  const controls = [...document.querySelectorAll("a[href], button")];
  if (controls.some((each) => each.checkVisibility())) fetch("/kiosk/beat.json").catch(() => {});
  // No animation frame comes while the page is covered, or the compositor hangs.
  setTimeout(() => requestAnimationFrame(beat), EVERY_MS);
}

requestAnimationFrame(beat);
