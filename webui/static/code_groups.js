// A recovery code is typed in groups. A full group leads on to the next, and a tap starts one anew.

const groups = [...document.querySelectorAll(".groups input")];
const isFull = (group) => group.value.length === group.maxLength;

for (const group of groups) {
  group.addEventListener("click", () => group.select());
  group.addEventListener("input", () => {
    if (!isFull(group)) return;
    const next = groups.find((each) => !isFull(each));
    if (next) next.focus();
    else if ("sendWhenDone" in group.form.dataset) group.form.requestSubmit();
  });
}

// Deleting in an empty group goes back, and deletes from the one before.
function back(event) {
  const before = groups[groups.indexOf(document.activeElement) - 1];
  if (!before || document.activeElement.value) return;
  event.preventDefault();
  before.value = before.value.slice(0, -1);
  before.focus();
}
addEventListener("click", (event) => event.target.dataset.key === "delete" && back(event), true);
addEventListener("keydown", (event) => event.key === "Backspace" && back(event));
