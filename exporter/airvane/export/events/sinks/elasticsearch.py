import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import quote

import elasticsearch

from airvane.export.events.sinks.search import ANSWER_FIELDS, SearchSink, Status
from airvane.export.events.sinks.sink import SinkError
from airvane.settings.events import Events, Search

_ANOTHER_PRODUCT = "the server is not Elasticsearch, or is too old. For OpenSearch, the destination is `opensearch`"
# The client asks for the API of its own version, which an older server refuses. Servers 8 and 9 both speak this one.
_JSON, _LINES = (f"application/vnd.elasticsearch+{kind}; compatible-with=8" for kind in ("json", "x-ndjson"))

# It logs each request, and a traceback for each that fails.
logging.getLogger("elastic_transport").setLevel(logging.CRITICAL)


class ElasticsearchSink(SearchSink):
    def __init__(self, search: Search, settings: Events) -> None:
        super().__init__(search, settings)
        options: dict[str, Any] = {"ca_certs": str(search.ca_file)} if search.ca_file else {}
        self._client = elasticsearch.Elasticsearch(
            search.url,
            basic_auth=(search.username, search.password.reveal()) if search.username and search.password else None,
            api_key=search.api_key.reveal() if search.api_key else None,
            request_timeout=float(search.timeout),
            max_retries=search.retries,
            retry_on_timeout=True,
            **options,
        )

    def put_template(self, name: str, template: dict[str, Any]) -> None:
        self._put(f"/_index_template/{quote(name, safe='')}", _JSON, template)

    def bulk(self, lines: bytes) -> Mapping[str, Any]:
        return self._put("/_bulk", _LINES, lines, filter_path=ANSWER_FIELDS)

    def close(self) -> None:
        self._client.close()

    def _put(self, path: str, content_type: str, body: object, **query: str) -> Mapping[str, Any]:
        headers = {"Accept": _JSON, "Content-Type": content_type}
        with _translated():
            answer = self._client.perform_request("PUT", path, params=query, headers=headers, body=body)
        return cast("Mapping[str, Any]", answer.body)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except elasticsearch.UnsupportedProductError:
        raise SinkError(_ANOTHER_PRODUCT) from None
    except elasticsearch.ApiError as error:
        if error.meta.status == HTTPStatus.NOT_ACCEPTABLE:
            raise SinkError(_ANOTHER_PRODUCT) from None
        raise Status(error.meta.status, error.body) from None
    except elasticsearch.TransportError as error:
        raise SinkError(error.message) from None
