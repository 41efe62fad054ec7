"""Asks a server over HTTP, and says in one sentence why no usable answer came."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, ClassVar, Self

import aiohttp
import msgspec
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample


class NoAnswer(Exception):
    def __init__(self, url: str, what: str) -> None:
        super().__init__(f"{url} {what}.")


@dataclass(frozen=True)
class Server:
    name: ClassVar[str]
    session: aiohttp.ClientSession
    url: str

    @classmethod
    async def first_answering(cls, session: aiohttp.ClientSession, urls: Sequence[str]) -> Self:
        """The last one, if none answers."""
        servers = [cls(session, url) for url in dict.fromkeys(urls)]
        for server in servers[:-1]:
            try:
                await server.text("/-/ready")
            except NoAnswer:
                continue
            return server
        return servers[-1]

    async def text(self, path: str, **query: str) -> str:
        return (await self._request("GET", path, params=query)).decode(errors="replace")

    async def get[Body](self, path: str, kind: type[Body], **query: str) -> Body:
        return self._decoded(await self._request("GET", path, params=query), kind)

    async def _request(
        self,
        method: str,
        path: str,
        *,
        expected: Collection[int] = (HTTPStatus.OK,),
        **options: Any,  # noqa: ANN401 - aiohttp's
    ) -> bytes:
        try:
            async with self.session.request(method, self.url + path, allow_redirects=False, **options) as response:
                if response.status in expected:
                    return await response.read()
                if response.status == HTTPStatus.NOT_FOUND:
                    raise self._something_else()
                if response.status == HTTPStatus.BAD_GATEWAY:
                    raise NoAnswer(self.url, "does not answer")
                raise NoAnswer(self.url, f"answers {path} with HTTP {response.status} {response.reason}")
        except TimeoutError:
            raise NoAnswer(self.url, "does not answer in time") from None
        except aiohttp.ClientSSLError:
            raise NoAnswer(self.url, "has a certificate that is not trusted, or does not speak https") from None
        except aiohttp.ClientConnectorError:
            raise NoAnswer(self.url, "does not answer") from None
        except aiohttp.ClientError:
            raise self._something_else() from None

    def _decoded[Body](self, body: bytes, kind: type[Body]) -> Body:
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.DecodeError:
            raise self._something_else() from None

    def _something_else(self) -> NoAnswer:
        return NoAnswer(self.url, f"answers, but not as {self.name} does: another program has that port")


def series_in(scrape: str) -> dict[str, list[Sample]]:
    series = defaultdict(list)
    for family in text_string_to_metric_families(scrape):
        for sample in family.samples:
            series[sample.name].append(sample)
    return dict(series)
