"""Stores deliveries. Those that come during one transaction share the next."""

import asyncio
from collections.abc import Callable, Sequence

from prloop.service.events import Hint

_PER_TRANSACTION = 200


class Inbox:
    def __init__(self, store: Callable[[Sequence[Hint]], set[str]]) -> None:
        """`store` gives the ids that it had not stored before."""
        self._store = store
        self._waiting: list[tuple[Hint, asyncio.Future[bool]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def put(self, hint: Hint) -> bool:
        """Returns once the delivery is durable. False for a repeat."""
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((hint, stored))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await stored

    async def _write(self) -> None:
        while batch := self._waiting[:_PER_TRANSACTION]:
            del self._waiting[:_PER_TRANSACTION]
            try:
                fresh = await asyncio.to_thread(self._store, [hint for hint, _ in batch])
            except Exception as error:
                for _, stored in batch:
                    if not stored.done():
                        stored.set_exception(error)
                continue
            for hint, stored in batch:
                if not stored.done():
                    stored.set_result(hint.delivery in fresh)
                fresh.discard(hint.delivery)
