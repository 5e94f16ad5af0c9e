"""What a handler is given. Handlers keep nothing between calls."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from muniment_core.backup.manager import BackupManager
from muniment_core.changes import Batch
from muniment_core.errors import Invalid, NotFound
from muniment_core.index import Aliases, View
from muniment_core.ledger import Ledger
from muniment_core.models import Models
from muniment_core.records import SHORT_ID, Memory, Record
from muniment_core.records.maintenance import StoredCharter
from muniment_core.settings import Settings
from muniment_functions.runtime.permissions import Caller, Permission, authorize

T = TypeVar("T")


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class Services:
    """What the host provides to every call."""

    settings: Settings
    ledger: Ledger
    models: Models
    clock: Callable[[], datetime] = system_clock
    charter_fault: str | None = None  # why this host cannot follow its charter.toml
    backups: BackupManager = field(init=False)

    def __post_init__(self) -> None:
        self.backups = BackupManager(self.settings, self.ledger, self.clock)


class Checkout(NamedTuple):
    """Where a connection's agent is working, from its headers."""

    project: str | None = None
    branch: str | None = None  # none on the default branch
    aliases: tuple[str, ...] = ()  # the other names under which the project has memories


class Context:
    """One call. `view` holds every memory that the caller may read, history too: narrow it with `where(Filter(...))`.

    `get`, `fetch`, `find` and `scan` read the other records, and check no rights.
    """

    def __init__(self, services: Services, caller: Caller, operation: str, checkout: Checkout | None = None) -> None:
        self._services, self._ledger = services, services.ledger
        self.caller, self.operation = caller, operation
        self.project, self.branch, aliases = checkout or Checkout()
        self.settings, self.models, self.now = services.settings, services.models, services.clock()
        self.directory = services.ledger.directory
        store = services.ledger.store
        self.get, self.fetch, self.find, self.scan = store.get, store.fetch, store.find, store.scan
        self.latest = store.latest
        self.watched = services.ledger.watched  # a `find` for what every prompt looks up
        self.view = View(services.ledger.index, caller.reach).with_aliases(Aliases(self.project, aliases))
        self.backups, self._generation = services.backups, services.ledger.generation

    @property
    def services(self) -> Services:
        """The whole appliance, for the domain's maintenance and audit trail. It is an admin's alone."""
        authorize(self.caller, Permission.ADMIN, "maintain the appliance")
        return self._services

    @property
    def charter(self) -> tuple[StoredCharter | None, str | None]:
        """The stored charter, and why this host's file is not in step with it, if it is not."""
        return self._ledger.charter, self._services.charter_fault

    async def transact(self, write: Callable[[Batch], Awaitable[T]], *spaces: str) -> T:
        """Commit the batch that `write` fills. The spaces do not change meanwhile, so read and decide inside it.

        If another appliance changes one of them first, `write` runs again. So it must change nothing but its batch.
        """
        return await self._ledger.transact(
            write, spaces, self.caller.principal, self.operation, self.now, self._generation
        )

    async def put(self, spaces: Iterable[str], *records: Record) -> None:
        """A transaction that needs to read nothing."""

        async def write(batch: Batch) -> None:
            batch.put(*records)

        await self.transact(write, *spaces)

    async def commit_unlogged(self, batch: Batch) -> None:
        """For counts, leases and the like, which neither the index nor the audit trail needs."""
        await self._ledger.store.commit(batch)

    def writing_alone(self) -> AbstractAsyncContextManager[list[Batch]]:
        """A transaction during which no space at all changes. Every other writer waits, so it is for erasing."""
        return self._ledger.writing_alone(self.caller.principal, self.operation, self.now, self._generation)

    def acting_as(self, caller: Caller) -> "Context":
        """For work that the appliance does later with the rights of the one who asked for it."""
        context = Context(self._services, caller, self.operation)
        context._generation = self._generation
        return context

    def renewed(self) -> "Context":
        """The same call, with the store as it is now."""
        checkout = Checkout(self.project, self.branch, self.view.aliases.names)
        return Context(self._services, self.caller, self.operation, checkout)

    def was_erased(self, memory_id: str) -> bool:
        """An id that is derived from content can come up again, and what was erased must not be stored anew."""
        return memory_id in self._ledger.erased

    def memory(self, memory_id: str) -> Memory:
        """By its id, or the short id on a line of context. A hidden id answers exactly like an unknown one."""
        found = self.view.by_short_id(memory_id) if len(memory_id) == SHORT_ID else self.view.each([memory_id])
        if not found:
            raise NotFound(f"There is no memory `{memory_id}`. Find its id with search_memory or list_memories.")
        if len(found) > 1:
            raise Invalid(f"`{memory_id}` begins several ids. Give one whole: {', '.join(each.id for each in found)}.")
        return found[0]


def as_author(context: Context, memory: Memory) -> Context | None:
    """A context for the memory's author, unless they may no longer write where it lives."""
    principal = context.directory.principals.get(memory.author)
    if not principal or principal.revoked_at:
        return None
    caller = Caller.of(principal, context.directory)
    return context.acting_as(caller) if caller.may_in(memory.space, Permission.WRITE) else None
