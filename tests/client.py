"""The page's requests without a browser. It needs only the standard library."""

import json
import re
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Client:
    def __init__(self, url):
        self.url = url.rstrip("/")
        self._opener = build_opener(HTTPCookieProcessor(CookieJar()), ProxyHandler({}))
        self._token = re.search(r'token" content="(.+?)"', self.get("/sign-in"))[1]

    def open(self, path):
        return self._opener.open(self.url + path, timeout=600)

    def get(self, path):
        with self.open(path) as reply:
            return reply.read().decode()

    def post(self, path, **fields):
        """Returns where it leads, if anywhere. A refusal raises, with its words."""
        headers = {"X-CSRFToken": self._token, "X-Page": "1"}
        try:
            request = Request(self.url + path, urlencode(fields).encode(), headers)
            with self._opener.open(request, timeout=600) as reply:
                return reply.headers["Location"]
        except HTTPError as error:
            raise RuntimeError(f"{error.code} {error.read().decode()}") from None

    def result(self):
        """The bedside's HTML, once the latest press has ended."""
        with self.open("/events?bedside") as events:
            screens = (json.loads(e[5:])["html"] for e in events if e.startswith(b"data:"))
            return next(html for html in screens if not re.search("Hold still|Searching", html))
