// The live view asks for one frame at a time, and never leaves an old one on the screen.

const RETRY_MS = 500;
const PATIENCE_MS = 2500;

export async function showLive(figure) {
  const image = figure.querySelector("img");
  const lost = figure.querySelector("p");
  let after = 0;
  for (;;) {
    let ok = false;
    try {
      const reply = await fetch(`/live.jpg?after=${after}`, {
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (reply.status === 200) {
        after = reply.headers.get("X-Frame-Time");
        const previous = image.src;
        image.src = URL.createObjectURL(await reply.blob());
        URL.revokeObjectURL(previous);
        await image.decode();
        ok = true;
      }
    } catch {
      // Shown below as a lost picture.
    }
    image.hidden = !ok;
    lost.hidden = ok;
    await new Promise((go) => (ok ? requestAnimationFrame(go) : setTimeout(go, RETRY_MS)));
  }
}
