"""A double click sends a form twice. The second one gets the first one's answer."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from flask import Response, make_response, request
from flask.typing import ResponseReturnValue

from corpusmith.workbench.bench import bench

_SECONDS_OF_A_DOUBLE_CLICK = 1.5


class _Answered(NamedTuple):
    form: object
    response: Response
    time: float


class OneAtATime:
    """Lets one form change things at a time, and remembers the last."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: _Answered | None = None

    def answer(self, view: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
        if request.method != "POST":
            return view()
        form = request.full_path, sorted(request.form.items(multi=True))
        with self._lock:
            last = self._last
            self._last = None
            if last and last.form == form and self._is_recent(last):
                bench().repeat_notice()  # The page that took it may never have been shown.
                self._last = last
            else:
                bench().clear_notice()
                self._last = _Answered(form, make_response(view()), time.monotonic())
            answer = self._last.response
            return Response(answer.get_data(), answer.status, list(answer.headers))

    @staticmethod
    def _is_recent(last: _Answered) -> bool:
        return time.monotonic() < last.time + _SECONDS_OF_A_DOUBLE_CLICK
