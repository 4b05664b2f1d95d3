"""A made-up Combined log, with the mix of lines that was measured in a real blog's log."""

import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

from benchmarks.generated import path_of

PAGES = 4604
ASSETS = 3000
BROWSERS = 6000
BOTS = 600
LINES_A_SECOND = 2
# A share of the lines: 16% pages, 58% assets, 22% pages for bots, 2% each redirects and errors, 0.5% not GET.
ASSETS_A_PAGE = 3.6
OTHERS_A_PAGE = {("GET", 200): 1.38, ("GET", 404): 0.13, ("GET", 301): 0.13, ("HEAD", 200): 0.03}
LEAVES = 0.58  # after each page, which gives sessions of 1.7 pages
Request = tuple[str, str, int, str]  # address, request, status, agent


class GeneratedLog:
    def __init__(self) -> None:
        self.dice = Random(1)
        self.others = list(OTHERS_A_PAGE)
        self.weights = list(accumulate(OTHERS_A_PAGE.values()))

    def write(self, path: Path, lines: int) -> None:
        start, visits = int(time.time()) - lines // LINES_A_SECOND, [self._visit() for _ in range(100)]
        with path.open("w") as file:
            for number in range(lines):
                if number % LINES_A_SECOND == 0:
                    when = time.strftime(
                        "%d/%b/%Y:%H:%M:%S +0000", time.gmtime(start + number // LINES_A_SECOND)
                    )
                turn = int(self.dice.random() * len(visits))
                while not (request := next(visits[turn], None)):
                    visits[turn] = self._visit()
                address, asked, status, agent = request
                file.write(
                    f'{address} - - [{when}] "{asked} HTTP/1.1" {status} {number % 90_000} '
                    f'"https://example.org/topic-1/" "{agent}"\n'
                )

    def _visit(self) -> Iterator[Request]:
        address = ".".join(map(str, self.dice.randbytes(4)))
        agent = (
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
            f"Chrome/140.0.{self._zipf(BROWSERS)}.0 Safari/537.36"
        )
        while True:
            yield address, f"GET {path_of(self._zipf(PAGES))}", 200, agent
            for _ in range(self._about(ASSETS_A_PAGE)):
                yield address, f"GET /static/images/figure-{self._zipf(ASSETS)}.png", 200, agent
            for _ in range(self._about(self.weights[-1])):
                yield self._from_bot()
            if self.dice.random() < LEAVES:
                return

    def _from_bot(self) -> Request:
        (method, status), bot = self.dice.choices(self.others, cum_weights=self.weights)[0], self._zipf(BOTS)
        agent = f"Mozilla/5.0 (compatible; Examplebot/2.{bot}; +https://example.com/bot.html)"
        return f"198.51.100.{bot % 256}", f"{method} {path_of(self.dice.randrange(PAGES))}", status, agent

    def _about(self, mean: float) -> int:
        return int(mean + self.dice.random())

    def _zipf(self, limit: int) -> int:
        return int((limit + 1) ** self.dice.random()) - 1
