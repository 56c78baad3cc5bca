import { showLive } from "./live.js";

const main = document.querySelector("main");
const result = document.querySelector("#result");
const offline = document.querySelector("#offline");
const token = document.querySelector("meta[name=csrf-token]").content;

function showOffline() {
  result.replaceChildren();
  offline.hidden = false;
}

// Browsers allow few connections to one host, so a page that is out of sight holds none.
let events;
function listen() {
  events?.close();
  if (document.hidden) return result.replaceChildren();
  events = new EventSource("/events");
  events.onerror = showOffline;
  events.onmessage = ({ data }) => {
    const { run, html } = JSON.parse(data);
    if (run !== main.dataset.run) return location.reload();
    offline.hidden = true;
    result.innerHTML = html; // rendered and escaped by the daemon
  };
}

async function capture() {
  try {
    const reply = await fetch("/capture", { method: "POST", headers: { "X-CSRFToken": token } });
    if (reply.ok) return;
  } catch {
    // Handled below.
  }
  // The press was not taken: the last result must not pass for its answer.
  showOffline();
  main.dataset.run = "";
  setTimeout(listen, 2000);
}

document.querySelector("#capture").addEventListener("click", capture);
document.addEventListener("visibilitychange", listen);
listen();
showLive(document.querySelector("#live"));
