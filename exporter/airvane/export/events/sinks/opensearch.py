import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import opensearchpy

from airvane.export.events.sinks.search import ANSWER_FIELDS, SearchSink, Status
from airvane.export.events.sinks.sink import SinkError
from airvane.settings.events import Events, Search

# It logs each request, and a traceback for each that fails.
logging.getLogger("opensearch").setLevel(logging.CRITICAL)


class OpenSearchSink(SearchSink):
    def __init__(self, search: Search, settings: Events) -> None:
        super().__init__(search, settings)
        self._client = opensearchpy.OpenSearch(
            search.url,
            http_auth=(search.username, search.password.reveal()) if search.password else None,
            headers={"authorization": f"ApiKey {search.api_key.reveal()}"} if search.api_key else None,
            ca_certs=search.ca_file and str(search.ca_file),
            timeout=float(search.timeout),
            max_retries=search.retries,
            retry_on_timeout=True,
        )

    def put_template(self, name: str, template: dict[str, Any]) -> None:
        with _translated():
            self._client.indices.put_index_template(name=name, body=template)

    def bulk(self, lines: bytes) -> Mapping[str, Any]:
        with _translated():
            answer: Mapping[str, Any] = self._client.bulk(body=lines, params={"filter_path": ANSWER_FIELDS})
        return answer

    def close(self) -> None:
        self._client.close()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except opensearchpy.TransportError as error:
        if isinstance(error.status_code, int):
            raise Status(error.status_code, error.info or error.error) from None
        raise SinkError(error.error) from None
