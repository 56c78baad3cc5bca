"""One gloved hand: it only taps, and types on the page's own keyboard."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.bedside import PIN

SIZES = [(800, 480), (720, 1280), (1200, 1920)]
_PAINTED = "[...document.querySelectorAll('img:not([hidden])')].every(i => i.naturalWidth > 0)"
_MIDDLE_ONCE_FREE = """async key => {
  const { x, y, width, height } = key.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  while (document.elementFromPoint(...middle).id === 'shield')
    await new Promise(requestAnimationFrame);
  return middle;
}"""
_FAULTS = """async () => {
  const found = (await axe.run()).violations
    .filter(v => ['serious', 'critical'].includes(v.impact))
    .map(v => `${v.id}: ${v.nodes[0].html.slice(0, 120)}`);
  for (const each of document.querySelectorAll('a, button, input, textarea, summary')) {
    const { width, height, right } = each.getBoundingClientRect();
    if (width && (Math.min(width, height) < 47.5 || right > innerWidth + 1))
      found.push(`${width}×${height} at ${right}: ${each.outerHTML.slice(0, 120)}`);
  }
  for (const each of document.querySelectorAll('html, main, .body, .column, .button, .bar'))
    if (each.scrollWidth > each.clientWidth + 1)
      found.push(`too wide: ${each.outerHTML.slice(0, 120)}`);
  return found;
}"""

# Text that is too small, or that has a word broken over two lines.
_HARD_TO_READ = """() => {
  const found = [], range = new Range();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const parent = text.parentElement;
    if (!text.data.trim() || !parent.checkVisibility() || parent.closest('.unseen')) continue;
    const drawn = parent.getScreenCTM?.(), size = parseFloat(getComputedStyle(parent).fontSize);
    if (size * (drawn?.a ?? 1) < 14) found.push(`small: ${text.data}`);
    for (const word of text.data.matchAll(/\\p{L}+/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (range.getClientRects().length > 1) found.push(`broken: ${word[0]}`);
    }
    if (!drawn && parent.clientWidth && parent.scrollWidth > parent.clientWidth + 1)
      found.push(`cut short: ${text.data}`);
  }
  return found;
}"""
# The share of the screen that photographs fill, without black bars, and the least side of the ten.
_PICTURES = """() => {
  const sides = image => {
    const { width, height } = image.getBoundingClientRect();
    if (getComputedStyle(image).objectFit === 'cover') return [width, height];
    const scale = Math.min(width / image.naturalWidth, height / image.naturalHeight);
    return [scale * image.naturalWidth, scale * image.naturalHeight];
  };
  const all = selector => [...document.querySelectorAll(selector)].map(sides);
  const area = all('main img:not(#live img)').reduce((sum, [x, y]) => sum + x * y, 0);
  return [area / innerWidth / innerHeight, Math.min(9999, ...all('.cases img').flat())];
}"""


class Hand:
    def __init__(self, page):
        self.page = page

    def tap(self, name, nth=0):
        """The button, link or choice of that name."""
        page = self.page
        roles = [page.get_by_role(r, name=name, exact=True) for r in ("button", "link")]
        choice = page.locator("label.choice, summary").filter(
            has=page.get_by_text(name, exact=True)
        )
        self.follow(
            roles[0].or_(roles[1]).or_(choice).or_(page.locator("summary", has_text=name)).nth(nth)
        )

    def follow(self, target):
        """Tap, and wait until whatever that started has ended."""
        target.tap()
        self.rest()

    def rest(self):
        expect(self.page.locator("[aria-busy], [inert]")).to_have_count(0)
        self.page.wait_for_load_state()

    def type(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        # Chromium can give a tap at the shield's very rim to the shield, unseen by Playwright.
        expect(self.page.locator("#shield")).to_have_count(0)
        field.tap()
        expect(self.page.locator("#keyboard")).to_be_visible()
        for _ in field.input_value():
            field.evaluate("field => field.setSelectionRange(9999, 9999)")
            self.key("delete")
        for letter in text:
            name = "space" if letter == " " else letter
            for switch in None, "shift", "symbols", "shift":
                if switch and self._key(switch).count():
                    self.key(switch)
                if self._key(name).count():
                    break
            self.key(name)
        expect(field).to_have_value(text)
        self.rest()

    def _key(self, name):
        return self.page.locator(f"#keyboard [data-key='{name}']")

    def key(self, name):
        middle = self._key(name).evaluate(_MIDDLE_ONCE_FREE)
        self.page.touchscreen.tap(*middle)

    def sign_in(self, url, pin=PIN):
        self.page.goto(url)
        self.type("PIN", pin)
        self.tap("Sign in")
        expect(self.page.locator(".bar")).to_be_visible()

    def capture(self):
        expect(self.page.locator("#live img")).to_be_visible()
        self.page.wait_for_timeout(300)  # the button's lock-out
        self.follow(self.page.locator("#capture"))

    def open_patient(self, code):
        self.tap("Patients")
        self.type("Code", code)
        self.follow(self.page.locator("#found button").first)
        expect(self.page.locator("#patient")).to_contain_text(code)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def sees_cases(self, count=10):
        expect(self.page.locator(".cases li")).to_have_count(count)

    def inspect(self, name):
        """Pictures load, targets take a finger, nothing overflows, and axe is content."""
        self.page.wait_for_function(f"() => {_PAINTED}")
        self.page.evaluate(AXE_SCRIPT)
        assert self.page.evaluate(_FAULTS) == [], name

    def hard_to_read(self):
        return self.page.evaluate(_HARD_TO_READ)

    def pictures(self):
        self.page.wait_for_function(f"() => {_PAINTED}")
        return self.page.evaluate(_PICTURES)
