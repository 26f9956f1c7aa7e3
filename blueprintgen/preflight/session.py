"""Calls to Google's APIs: authenticated, cached, concurrent, retried, and under one deadline."""

import os
import re
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock, Semaphore, Thread
from typing import Any, TypeVar

import google.auth
from google.api_core.exceptions import from_http_response
from google.api_core.retry import Retry
from google.auth.credentials import AnonymousCredentials, Credentials
from google.auth.transport.requests import AuthorizedSession
from google.oauth2.credentials import Credentials as Token

from blueprintgen.preflight import errors
from blueprintgen.preflight.endpoint import Endpoint
from blueprintgen.preflight.results import UnknownError
from blueprintgen.records import Record

_T = TypeVar("_T")
_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_CALLS_AT_ONCE = 16


class Timeouts(Record):
    """In seconds. The client's own default is to wait and retry for ten minutes."""

    in_all: float = 25  # from the start of the command
    for_a_reply: float = 10
    for_retries: float = 5  # of one call
    first_pause: float = 0.5


TIMEOUTS = Timeouts()


class ApiCall(Record):
    """A method of one of Google's generated clients, and the project that it asks about."""

    client: Callable[..., Any]
    method: str
    project: str


class Request(Record):
    """A call to an API for which no client library is installed."""

    api: str  # such as serviceusage
    path: str  # with its query, and already quoted
    body: str | None = None  # JSON, which makes it a POST


def in_background(work: Callable[[], _T]) -> Future[_T]:
    """Runs in a daemon thread, as an executor would wait at exit for a slow reply."""
    future: Future[_T] = Future()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # whoever asks for the result gets it
            future.set_exception(error)

    Thread(target=settle, daemon=True).start()
    return future


class Session:
    def __init__(self, endpoint: Endpoint | None, started: float) -> None:
        """`started` is on the clock of `time.monotonic`."""
        self._endpoint = endpoint
        self._deadline = started + TIMEOUTS.in_all
        self._retry = Retry(
            errors.is_transient, initial=TIMEOUTS.first_pause, timeout=TIMEOUTS.for_retries
        )
        self._slots = Semaphore(_CALLS_AT_ONCE)
        self._lock = Lock()
        self._answers: dict[Hashable, Future[Any]] = {}

    def call(self, call: ApiCall, read: Callable[[Any], _T], **request: str) -> _T | None:
        """What `read` makes of the reply, or None if there is no such thing. Else `UnknownError`.

        `read` runs within the deadline and the retries, as a list fetches its pages while read.
        """

        def attempt() -> _T:
            with self._client(call.client) as service, self._slots:
                send = getattr(service, call.method)
                return read(send(request=request, retry=None, timeout=TIMEOUTS.for_a_reply))

        try:
            return self._once((call, *request.items()), self._retry(attempt))
        except errors.CALL_ERRORS as error:
            if errors.is_absent(error, about_project=request.keys() == {"project"}):
                return None
            raise UnknownError(errors.explain(error, call.project)) from error

    def ask(self, request: Request, project: str) -> dict[str, Any] | None:
        """The reply, or None for a 404. Else `UnknownError`."""
        try:
            return self._once(request, self._retry(lambda: self._send(request)))
        except errors.CALL_ERRORS as error:
            if errors.is_absent(error, about_project=True):
                return None
            raise UnknownError(errors.explain(error, project, request.api)) from error

    def _send(self, request: Request) -> dict[str, Any]:
        host = self._endpoint.url if self._endpoint else f"https://{request.api}.googleapis.com"
        method, headers = "POST" if request.body else "GET", {"Content-Type": "application/json"}
        credentials = self._once("credentials", self._credentials)
        with AuthorizedSession(credentials) as http, self._slots:  # type: ignore[no-untyped-call]
            self._confine(http)
            reply = http.request(  # type: ignore[no-untyped-call]
                method, host + request.path, request.body, headers, timeout=TIMEOUTS.for_a_reply
            )
        if not reply.ok:
            raise from_http_response(reply)  # type: ignore[no-untyped-call]
        return {**reply.json()}

    def _confine(self, http: Any) -> None:
        """A server on loopback is reached with no proxy, and cannot redirect to another host."""
        if self._endpoint and self._endpoint.loopback:
            http.trust_env = False
            http.max_redirects = 0

    def _once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        with self._lock:
            if key not in self._answers:
                self._answers[key] = in_background(work)
            answer: Future[_T] = self._answers[key]
        try:
            answer.exception(timeout=max(0, self._deadline - time.monotonic()))
        except TimeoutError:
            raise UnknownError(
                f"Google Cloud did not answer within {TIMEOUTS.in_all:g} s. "
                "Check your network, and try again."
            ) from None
        return answer.result()

    def _client(self, kind: Callable[..., Any]) -> Any:
        """A new client for each call, as a client's HTTP session is not thread-safe."""
        endpoint = self._endpoint
        client = kind(
            credentials=self._once("credentials", self._credentials),
            client_options={"api_endpoint": endpoint.url} if endpoint else None,
        )
        self._confine(client.transport._session)  # The client has no option for this.
        return client

    def _credentials(self) -> Credentials:
        if token := os.environ.get(errors.TOKEN_VARIABLE, "").strip():
            if not re.fullmatch(r"[!-~]+", token):
                raise UnknownError(
                    f"{errors.TOKEN_VARIABLE} does not hold a token. "
                    "Set it to the output of `gcloud auth print-access-token`."
                )
            return Token(token)  # type: ignore[no-untyped-call]
        if self._endpoint and self._endpoint.loopback:
            return AnonymousCredentials()  # type: ignore[no-untyped-call]
        return google.auth.default(scopes=_SCOPES)[0]
