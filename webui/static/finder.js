import { swap } from "./swap.js";

const form = document.querySelector("#finder");
const found = document.querySelector("#found");
let waiting = 0;

// Until the list matches what is typed, a tap on it could choose or make the wrong patient.
form.oninput = async () => {
  found.inert = Boolean(++waiting);
  await swap("#found", `?${new URLSearchParams(new FormData(form))}`).finally(() => (found.inert = Boolean(--waiting)));
};
