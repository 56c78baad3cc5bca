// Replace one part of the page with that of another address. Only the latest request counts.

let latest = 0;

export async function swap(selector, url) {
  const own = ++latest;
  const html = await (await fetch(url)).text();
  const part = new DOMParser().parseFromString(html, "text/html").querySelector(selector);
  if (part && own === latest) document.querySelector(selector).replaceChildren(...part.childNodes);
}
