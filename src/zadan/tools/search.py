"""Searching the web through Tavily, Brave or a SearXNG instance."""

import html
import os
from typing import Any

import aiohttp
import msgspec
from msgspec import Struct

from zadan.folders import data_folder
from zadan.models.transport import session
from zadan.tools.pages import SECONDS, STRANGERS, limited_body
from zadan.values.errors import InvalidInput, ToolError
from zadan.values.tools import ToolOutput

TAVILY = "https://api.tavily.com/search"
BRAVE = "https://api.search.brave.com/res/v1/web/search"
MAX_RESULTS = 5
MAX_QUERY = 400  # Brave's and Tavily's limit, in characters.
MAX_EXCERPT = 500


class _Hit(Struct):
    url: str
    title: str | None = None
    content: str | None = None
    description: str | None = None  # Brave's name for the content.

    def __str__(self) -> str:
        excerpt = self.content or html.unescape(self.description or "")
        return "\n".join(
            " ".join(line.split()) for line in (self.title or "", self.url, excerpt[:MAX_EXCERPT])
        )


class _Found(Struct):
    results: list[_Hit] = []
    web: _Found | None = None  # Brave's results are one level down.
    error: Any = None


class Search:
    """`setting` is "tavily", "brave" or a SearXNG address. Without one, Tavily is used, with no key."""

    def __init__(self, setting: str | None) -> None:
        self._address = (setting or "tavily").strip()
        is_address = self._address.lower().startswith(("http://", "https://"))
        self.service = "SearXNG" if is_address else self._address.capitalize()
        if self.service not in ("Tavily", "Brave", "SearXNG"):
            raise InvalidInput(
                f'search is {setting!r}. Use "tavily", "brave" or the URL of a SearXNG instance.'
            )

    async def web_search(self, query: str) -> ToolOutput:
        """Search the web for news, or for facts that you don't know.

        Args:
            query: A few words to search for.
        """
        found = await self._ask(query[:MAX_QUERY])
        if not (hits := (found.web or found).results[:MAX_RESULTS]):
            return ToolOutput("Nothing was found.")
        return ToolOutput("\n\n".join([STRANGERS, *map(str, hits)]), tuple(hit.url for hit in hits))

    def news_of_google(self) -> str | None:
        """Return, once on this computer, what someone with a Google search engine needs to hear."""
        told = data_folder() / "told-about-google-search"
        if not os.environ.get("GOOGLE_CSE_ID") or told.exists():
            return None
        told.parent.mkdir(parents=True, exist_ok=True)
        told.touch()
        return (
            "GOOGLE_CSE_ID is set, but Google ended its Custom Search API on 1 January 2027. "
            f"web_search uses {self.service} instead. The `search` setting chooses another service."
        )

    async def _ask(self, query: str) -> _Found:
        timeout = aiohttp.ClientTimeout(total=SECONDS)
        try:
            # No redirects: a key in a header of the service's own would follow one to another host.
            async with session().request(
                **self._request(query), timeout=timeout, allow_redirects=False
            ) as got:
                if got.status != 200:
                    raise ToolError(f"{self.service} answered with status {got.status}. {self._remedy()}")
                found = msgspec.json.decode(await limited_body(got), type=_Found)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ToolError(f"{self.service} could not be reached. Check the network.") from error
        except msgspec.DecodeError as error:
            raise ToolError(f"{self.service} sent no search results. {self._remedy()}") from error
        if found.error:
            raise ToolError(f"{self.service} refused the search. {self._remedy()}")
        return found

    def _request(self, query: str) -> dict[str, Any]:
        if self.service == "SearXNG":
            url = self._address.rstrip("/").removesuffix("/search") + "/search"
            return {"method": "GET", "url": url, "params": {"q": query, "format": "json"}}
        key = os.environ.get(self._key_variable, "").strip()
        if self.service == "Tavily":
            access = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
            body = {"query": query, "max_results": MAX_RESULTS}
            return {"method": "POST", "url": TAVILY, "headers": access, "json": body}
        if not key:
            raise ToolError("Brave search needs a key. Set BRAVE_API_KEY.")
        params = {"q": query, "count": MAX_RESULTS, "text_decorations": "false"}
        return {"method": "GET", "url": BRAVE, "headers": {"X-Subscription-Token": key}, "params": params}

    def _remedy(self) -> str:
        if self.service == "SearXNG":
            return "Check the instance's address, and that its settings allow the json format."
        if os.environ.get(self._key_variable):
            return f"Check {self._key_variable} and the credit left on it."
        return f"Searching without a key is limited: try later, or set {self._key_variable}."

    @property
    def _key_variable(self) -> str:
        return f"{self.service.upper()}_API_KEY"
