"""How long each of the heaviest legal requests takes, and another caller's slowest search meanwhile."""

import itertools
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from bench import workload
from bench.scratch import scratch
from muniment_client import ClientError, Connection
from muniment_functions.ingest.documents import LONGEST_INSTRUCTIONS
from muniment_functions.runtime.arguments import MAX_QUERY, MAX_TEXT, MAX_VALUES

Call = tuple[str, dict[str, Any]]


def heavy_requests(data: Path, share: float) -> dict[str, Call]:
    """Each at this share of its full size."""
    texts = workload.statements(data, 20_000)
    endless = itertools.cycle(texts)

    def part(full: int) -> int:
        return int(full * share)

    def prose(size: int) -> str:
        return " ".join(itertools.islice(endless, size // 60 + 1))[:size]

    def turns(count: int, size: int, speakers: tuple[str, str] = ("user", "assistant")) -> list[dict[str, str]]:
        """As in real sessions, the second speaker says most."""
        return [{"speaker": speakers[n % 2], "text": prose(size if n % 2 else 60)} for n in range(count)]

    def transcript(name: str, said: list[dict[str, str]], **more: str) -> Call:
        return "ingest_transcript", {"session_id": name, "turns": said, **more}

    def document(name: str, sections: list[str], **more: bool) -> Call:
        return "ingest_document", {"document_id": name, "sections": [{"text": text} for text in sections], **more}

    def facts_with(files: int) -> Call:
        changed = [{"path": f"src/m{n}.py", "status": "modified"} for n in range(files)]
        message = " ".join(f"Service {name}{files} has its own queue." for name in "ABCDEFGHIJKLMNOPQRST")
        return "add_memory", {"message": message, "properties": {"files": changed}}

    text, query = part(MAX_TEXT), part(MAX_QUERY)
    repetitive = " ".join(f"The pump in hall {n % 7} runs at {n} rpm." for n in range(part(2700)))
    listed = "\n".join(f"- {each}" for each in texts)[: part(LONGEST_INSTRUCTIONS)]
    tagged = [{"content": next(endless), "tags": [f"t{n}" for n in range(64)]} for _ in range(part(1000))]
    return {
        "20 facts, 1 MB of properties": facts_with(part(24_000)),
        "20 facts, 16 kB of properties": facts_with(part(360)),
        "200,000 values": ("add_memory", {"message": "Hello.", "tags": ["a"] * part(MAX_VALUES - 10)}),
        "1 MB of prose": ("add_memory", {"message": prose(text)}),
        "100 kB of repetitive prose": ("add_memory", {"message": repetitive}),
        "1 MB stored whole": ("store_memory", {"content": prose(text)}),
        "1,000 tagged statements": ("import_memories", {"memories": tagged}),
        "a document of 1,000 sections": document("manual", [prose(1000) for _ in range(part(1000))]),
        "a section of 1 MB": document("dump", [prose(text)]),
        "200 kB of instructions": document("AGENTS.md", [listed], instructions=True),
        "a rule check of 20,000 characters": ("check_rules", {"text": prose(query)}),
        "a search of 20,000 characters": ("search_memory", {"query": prose(query)}),
        "context for 20,000 characters": ("build_context", {"query": prose(query)}),
        "a user's turn of 1 MB": transcript("a", [{"speaker": "user", "text": prose(text)}], project="shop"),
        "an agent's turn of 1 MB": transcript("b", turns(2, text), project="shop"),
        "10,000 turns": transcript("c", turns(part(10_000), 100), project="shop"),
        "a 15 MB chat": transcript("d", turns(part(3000), 10_000)),
        "a 15 MB coding session": transcript("e", turns(part(3000), 10_000), project="shop"),
    }


def stalls(data: Path) -> Iterator[dict[str, Any]]:
    """At a tenth of each size and then in full, so that the two can be compared."""
    for share in (0.1, 1):
        with scratch(MUNIMENT_REQUESTS_PER_MINUTE="1000000") as appliance:
            other = appliance.principal("other")
            other.call("add_memory", message="Staging runs in Frankfurt.")
            writer = appliance.connect_patiently(appliance.token("writer"))
            admin = appliance.connect_patiently(appliance.admin_token)
            works = {name: partial(_finish, writer, *call) for name, call in heavy_requests(data, share).items()}
            for name, work in (works | {"a purge of all that": partial(_purge, writer, admin)}).items():
                row = {"request": name, "share of that size": share} | _beside_searches(work, other)
                yield row | {"MB after": appliance.resident_mb()}


def _finish(writer: Connection, operation: str, arguments: dict[str, Any]) -> str:
    try:
        pending = writer.call(operation, **arguments).get("pending_id")
    except ClientError as error:
        return f"refused: {str(error)[:40]}"
    while pending and (status := writer.call("get_add_status", pending_id=pending))["status"] == "pending":
        time.sleep(0.25)
    return f"{status['facts']} facts, {status.get('disputed', 0)} disputed" if pending else "done"


def _purge(writer: Connection, admin: Connection) -> str:
    stored = writer.call("store_memory", content="The gate's code is written under the mat.")
    admin.call("erase", memory_id=stored["id"])
    admin.call("purge_erased")
    return "done"


def _beside_searches(work: Callable[[], str], other: Connection) -> dict[str, Any]:
    def search(number: int) -> None:
        other.call("search_memory", query=f"Where does staging {number} run?")

    times: list[float] = []
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(work)
        while not times or not outcome.done():
            times += workload.milliseconds(search, [len(times)])
            time.sleep(0.01)
    seconds = round(time.perf_counter() - start, 2)
    return {"outcome": outcome.result(), "seconds": seconds, "slowest search ms": round(max(times))}
