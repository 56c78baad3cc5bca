// Show a task's progress, and reload once it ends or a stick comes or goes.

const EVERY_MS = 400;
const bar = document.querySelector("[data-busy]");

async function watch(known) {
  const news = await fetch("/sticks/news.json").then((reply) => reply.json()).catch(() => null);
  if (news) {
    const state = JSON.stringify(news.state);
    if ((known && state !== known) || (bar && !news.state[1])) return location.reload();
    if (bar && news.progress[1]) [bar.max, bar.value] = [news.progress[1], news.progress[0]];
    known = state;
  }
  setTimeout(watch, EVERY_MS, known);
}

watch();
