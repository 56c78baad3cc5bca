// A picture with `data-later` is fetched as it comes near the screen. Chromium's own lazy loading
// reaches so far ahead that it fetches them all at once, which holds back the first ones.
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      target.src = target.dataset.later;
      watcher.unobserve(target);
    }
  },
  { scrollMargin: "80px" },
);
for (const image of document.querySelectorAll("img[data-later]")) watcher.observe(image);
