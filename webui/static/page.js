// What every page does: post its forms, show a keyboard, and follow the daemon.
import "./beat.js";
import "./code_groups.js";
import "./events.js";
import "./forms.js";
import "./idle.js";
import "./keyboard.js";
import "./later_pictures.js";
import "./shortcuts.js";

if (location.pathname === "/" && location.search === "?timed=1") import("./timed_press.js");

// A page from the browser's memory could show a patient after the screen has locked.
addEventListener("pageshow", (event) => event.persisted && location.reload());
// What unfolds at the foot of a small screen would otherwise stay out of sight.
addEventListener("toggle", ({ target }) => target.open && target.scrollIntoView(), true);
addEventListener("contextmenu", (event) => event.preventDefault());
