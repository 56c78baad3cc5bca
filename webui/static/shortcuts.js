// In the kiosk, a plugged-in keyboard only types. None of its shortcuts reaches the browser.

const EDITING = /^(.|Dead|Backspace|Delete|Enter|Tab|Home|End|Arrow.*)$/u;

function types({ key, ctrlKey, altKey, metaKey, shiftKey }) {
  if (ctrlKey || altKey || metaKey) return false;
  return EDITING.test(key) || (key === "Escape" && !shiftKey);
}

addEventListener("keydown", (event) => {
  if (matchMedia("(display-mode: fullscreen)").matches && !types(event)) event.preventDefault();
});
