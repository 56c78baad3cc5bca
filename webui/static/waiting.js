// Show a task's progress, and reload once it ends or a stick comes or goes.

const EVERY_MS = 400;
const bar = document.querySelector("[data-busy]");

async function watch(known) {
  const news = await fetch("/sticks/news.json").then((reply) => reply.json()).catch(() => null);
  if (news) {
    const state = JSON.stringify([news.sticks, news.busy]);
    const isStale = (known && state !== known) || (bar && !news.busy);
    // A form that has just started a task leads to its page, and a reload would cancel that.
    if (isStale && !document.querySelector("form[aria-busy]")) return location.reload();
    if (bar && news.total) [bar.max, bar.value] = [news.total, news.done];
    known = state;
  }
  setTimeout(watch, EVERY_MS, known);
}

watch();
