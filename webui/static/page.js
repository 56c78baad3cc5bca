// What every page does: post its forms, show a keyboard, and follow the daemon.
import "./events.js";
import "./forms.js";
import "./idle.js";
import "./keyboard.js";

// A page from the browser's memory could show a patient after the screen has locked.
addEventListener("pageshow", (event) => event.persisted && location.reload());
// What unfolds at the foot of a small screen would otherwise stay out of sight.
addEventListener("toggle", ({ target }) => target.open && target.scrollIntoView(), true);
addEventListener("contextmenu", (event) => event.preventDefault());
