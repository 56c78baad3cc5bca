// A tap on a name leads on to the PIN, and a wrong PIN is wiped.

const form = document.querySelector("#form");
form.addEventListener("change", () => form.elements.pin.focus());
form.addEventListener("refused", () => (form.elements.pin.value = ""));
