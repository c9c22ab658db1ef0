"""Answer a replay's requests from the archive."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response


class CaptureMiddleware:
    """No request gets past this one, so a capture's own host is never contacted."""

    def process_request(self, request: Request) -> Response:
        response: Response | None = request.meta.pop("capture", None)
        if response is None:
            raise IgnoreRequest("a replay does not use the network")
        return response
