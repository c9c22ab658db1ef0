"""Put the pages together, and serve them on loopback."""

import secrets
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from flask import Flask, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from scrapy.settings import Settings
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from corpusmith.config.project import store_location
from corpusmith.corpus.forget.forgetting import finish_forgetting
from corpusmith.corpus.opening import open_configured
from corpusmith.errors import CorpusError
from corpusmith.urls.parsing import redact
from corpusmith.workbench import (
    choosing,
    judging,
    labels,
    overview,
    publishing,
    reading,
    searching,
    seeding,
    teaching,
    wording,
)
from corpusmith.workbench.bench import Bench, Busy, back_address, bench, here
from corpusmith.workbench.guard import HEADERS, Guard
from corpusmith.workbench.repeats import OneAtATime


@dataclass(frozen=True)
class Server:
    """A workbench that is ready to run."""

    address: str
    store_name: str
    run: Callable[[], None]
    """It returns after Ctrl-C."""


@contextmanager
def serving(settings: Settings, port: int) -> Iterator[Server]:
    """A store that does not exist yet is made, so that a crawl can start from the browser."""
    token = secrets.token_urlsafe(24)
    bench = Bench(settings)
    app = Guard(create_app(bench), token)
    try:
        server = create_server(
            app, host="127.0.0.1", port=port, threads=8, max_request_body_size=2_000_000
        )
    except OSError as error:
        raise CorpusError(
            f"Cannot listen on port {port}: {error.strerror}. Try --port 0."
        ) from None
    with closing(open_configured(settings, create=True)) as store:
        name = store.name
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with closing(bench):
        bench.start_indexing()
        address = f"http://127.0.0.1:{getattr(server, 'effective_port', port)}/{token}/"
        yield Server(address, name, server.run)


class _App(Flask):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._forms = OneAtATime()

    def dispatch_request(self) -> ResponseReturnValue:
        return self._forms.answer(super().dispatch_request)


def create_app(shared: Bench) -> Flask:
    app = _App(__package__)
    app.extensions["bench"] = shared
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(wording.FILTERS, choice=choosing.choice)
    app.jinja_env.globals.update(
        bench=shared,
        back_address=back_address,
        here=here,
        choices=choosing.choices,
        store_name=Path(redact(store_location(shared.settings))).name,
    )
    for module in (
        overview,
        seeding,
        choosing,
        searching,
        reading,
        judging,
        labels,
        teaching,
        publishing,
    ):
        app.register_blueprint(module.pages)
    app.context_processor(lambda: {"typed": request.form})
    app.before_request(_wait_for_forgetting)
    app.after_request(_with_headers)
    app.register_error_handler(Busy, _busy)
    app.register_error_handler(CorpusError, _problem)
    app.register_error_handler(HTTPException, _problem)
    return app


def _wait_for_forgetting() -> None:
    """No page shows anything until what was forgotten is gone."""
    if request.endpoint == "static":
        return
    task = bench().running("forget")
    if task and task.is_running(2):
        raise Busy("Removing what is to be forgotten", task)
    finish_forgetting(bench().store)


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _busy(busy: Busy) -> ResponseReturnValue:
    again = {"Refresh": "1"} if request.method == "GET" else {}
    return render_template("busy.html", title=busy.title, task=busy.task), 503, again


def _problem(error: CorpusError | HTTPException) -> ResponseReturnValue:
    """A form's refusal is shown on the page that has the form."""
    is_from_a_page = (request.referrer or "").startswith(request.url_root)
    if isinstance(error, CorpusError) and request.method == "POST" and is_from_a_page:
        bench().refuse(error)
        return redirect(request.referrer, 303)
    if isinstance(error, HTTPException):
        return render_template("problem.html", message=error.description), error.code or 500
    return render_template("problem.html", message=error), 400
