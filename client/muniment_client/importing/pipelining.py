"""Request pipelining: the appliance analyses one session while it embeds another, and the next is being read."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from threading import Thread
from typing import Any, NamedTuple

from muniment_client import Connection

IN_FLIGHT = 3

Request = Callable[[Connection], dict[str, Any]]
Reply = Future[dict[str, Any]]


class _Sent(NamedTuple):
    reply: Reply
    keys: frozenset[Hashable]
    settle: Callable[[Reply], None]


class Pipeline:
    """Replies are settled on the caller's thread, in the order of their requests."""

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._unsettled: deque[_Sent] = deque()

    def send(self, request: Request, settle: Callable[[Reply], None], *keys: Hashable) -> None:
        """Requests that share a key go one after another."""
        self.make_room(*keys)
        sent = _Sent(Reply(), frozenset(keys), settle)
        self._unsettled.append(sent)
        # A daemon, unlike an executor's thread, does not make Ctrl-C wait for the reply.
        Thread(target=self._run, args=(request, sent.reply), daemon=True).start()

    def finish(self) -> None:
        while self._unsettled:
            self._settle_first()

    def make_room(self, *keys: Hashable) -> None:
        """Wait until a request with these keys may go. If an earlier one has failed, it is settled by then."""
        while True:
            running = [sent for sent in self._unsettled if not sent.reply.done()]
            if len(running) < IN_FLIGHT and all(sent.keys.isdisjoint(keys) for sent in running):
                break
            wait([sent.reply for sent in running], return_when=FIRST_COMPLETED)
        if any(sent.reply.done() and sent.reply.exception() for sent in self._unsettled):
            self.finish()
        while self._unsettled and self._unsettled[0].reply.done():
            self._settle_first()

    def _settle_first(self) -> None:
        sent = self._unsettled.popleft()
        sent.settle(sent.reply)

    def _run(self, request: Request, reply: Reply) -> None:
        try:
            with closing(self._connect()) as connection:
                reply.set_result(request(connection))
        except Exception as error:
            reply.set_exception(error)
