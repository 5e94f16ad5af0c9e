"""What people and agents ask of an appliance. Between them, the workloads call every operation that someone waits for.

`number` makes each run's texts and names its own. A call's `case` gives it a row of its own in the results.
"""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from bench.team import GROUP, PROJECT, TEAM, Coding, news, question, session
from muniment_functions.runtime.operations import table

Call = Callable[..., Any]
# They copy, read or mend the whole store. `bench/speed.py` times them, and the searches that go on meanwhile.
MAINTENANCE = {"create_backup", "verify_backup", "restore_backup", "compact_store", "run_job", "acknowledge_loss"}


def _fact(call: Call, number: int, **arguments: Any) -> str:
    return str(call("add_memory", message=news(number), **arguments)["memory_ids"][0])


def recalling(call: Call, number: int) -> None:
    for name in ("search_memory", "search_by_concept", "search_reasoning_chain", "build_context"):
        call(name, query=question(number))
    call("connect_memories", query_a=question(number), query_b=question(number + 40))
    call("check_claim", claim=TEAM.facts[number % len(TEAM.facts)].text)
    call("check_rules", text=question(number))


def writing(call: Call, number: int) -> None:
    for name in "ab":
        call("ingest_transcript", session_id=f"{name}{number}", turns=session(number + ord(name)))
    call("diff_sessions", session_a=f"a{number}", session_b=f"b{number}")
    call("ingest_document", document_id=f"d{number}", sections=[{"heading": "Limits", "text": news(number)}])
    call("import_memories", memories=[{"content": f"Imported: {news(number)}"}])
    call("store_memory", content=f"Verbatim: {news(number)}")
    call("preview_extraction", message=news(number))
    call("forget", memory_id=call("add_rule", avoid=f"restarting host h{number}", group_id="private")["memory_ids"][0])
    long = call("add_memory", message=f"{news(number)} " + "And so on. " * 400, group_id="private")
    call("get_add_status", pending_id=long["pending_id"])


def working(call: Call, number: int, coding: Coding) -> None:
    """A coding session from its start to its merge, with what `why` and `share` ask. The file is the most edited."""
    here, files, said = {"project": PROJECT}, coding.files[:1], {"session_id": f"work-{number}"}
    moments: dict[str, dict[str, Any]] = {
        "at the start": {"limit": 25},
        "for a subagent": {"rules_only": True},
        "for a prompt": {"query": coding.prompt(number), "max_tokens": 500},
        "for a file": {"files": files, "max_tokens": 200},
    }
    for case, arguments in moments.items():
        call("build_context", case=case, **here, **said, **arguments)
    call("search_memory", case="by file", **here, query=coding.prompt(number), file=files[0])
    call("explain_file", files=files)
    call("explain_file", case="with commits", files=files, commits=coding.log)
    turns = coding.session(number)
    call("ingest_transcript", case="a coding session", **here, **said, turns=turns)
    instruction = {"speaker": "user", "text": f"From now on, always run check c{number} before you commit."}
    call("ingest_transcript", case="an instruction", **here, **said, turns=[instruction])
    call("list_branches", **here)
    call("merge_branch", **here, branch=turns[0]["branch"])
    call("get_project", case="a member's", **here)
    call("add_rule", case="as a proposal", **here, avoid=f"touching module m{number}")
    call("share_lessons", case="withdrawing all", **here, sharing=False, earlier=True)
    call("share_lessons", case="all earlier", **here, earlier=True)


def reviewing(call: Call, number: int, coding: Coding) -> None:
    """What the console's pages ask about a project."""
    here = {"project": PROJECT}
    for kind in ("episode", "lesson"):
        call("browse_memories", case=f"{kind}s", **here, kinds=[kind])
    call("browse_memories", case="lessons for a query", **here, kinds=["lesson"], query=coding.prompt(number))
    call("browse_memories", case="by file", **here, kinds=["episode", "lesson"], file=coding.files[0])
    call("list_entities", case="of lessons", **here, kinds=["lesson"])
    call("list_entities", case="about a file", about=coding.files[0])
    call("list_facets", case="of a project", **here)
    call("get_project", case="a moderator's", **here)


def curating(call: Call, number: int) -> None:
    one, other = _fact(call, 2 * number), _fact(call, 2 * number + 1)
    for name in ("get_memory", "get_memory_graph", "get_consensus", "explain_access", "forget", "restore_memory"):
        call(name, memory_id=one)
    call("give_feedback", memory_id=one, useful=True)
    call("summarize_memories", memory_ids=[one, other])
    for name in ("link_memories", "unlink_memories"):
        call(name, from_id=one, to_id=other, type="SUPPORTS")
    call("link_memories", from_id=one, to_id=other, type="CONTRADICTS")
    call("resolve_contradiction", from_id=one, to_id=other, resolution="confirm")
    call(
        "move_memory",
        memory_id=call("update_memory", memory_id=one, new_content=news(-number))["memory_id"],
        group_id="private",
    )
    call("scan_conflicts", dry_run=True)


def thinking(call: Call, number: int) -> None:
    pad, dropped = {"session_id": f"pad {number}"}, {"session_id": f"dropped {number}"}
    for each in (pad, dropped):
        call("think_start", **each, initial_thought=question(number))
    guess = call("think_add", **pad, content=news(number), thought_type="hypothesis")["thought_idx"]
    call("think_recall", **pad, query=question(number))
    call("think_result", **pad, thought_idx=guess, result="It failed.", score=0)
    call("think_prune", **pad, thought_idx=guess)
    call("think_status", **pad)
    call("think_conclude", **pad, conclusion=f"Job j{number} runs on the second worker.")
    call("think_commit", **pad)
    call("think_discard", **dropped)
    call("session_keys", **pad, set={"branch": f"b{number}"})
    call("complete_handoff", handoff_id=call("handoff", summary=news(number))["handoff_id"])
    for name in ("agent_heartbeat", "agent_farewell"):
        call(name, agent_id=f"agent {number}")


def admitting(call: Call, number: int) -> None:
    group, user = f"group-{number}", f"user-{number}"
    principal, place = {"principal_id": user}, {"group_id": group}
    call("create_group", **place)
    call("join_federation", **place, federation_id=f"federation-{number}")
    call("leave_federation", **place)
    call("revoke_invitation", invitation_id=call("create_invitation", owner=user)["invitation_id"])
    call("enroll_client", token=call("create_invitation", owner=user)["invitation"], **principal)
    call("onboard_user", user_id=user, **place)
    call("set_user_role", user_id=user, **place, role="viewer")
    call("transfer_user", user_id=user, from_group_id=group, to_group_id=GROUP)
    call("update_principal", **principal, default_group=GROUP)
    for name, role in (("grant_role", {"role": "worker"}), ("revoke_role", {})):
        call(name, **principal, **place, **role)
    grant_id = call("create_grant", **place, to_owner=user)["grant_id"]
    for name in ("accept_grant", "revoke_grant"):
        call(name, grant_id=grant_id)
    token = call("create_token", **principal)["token"]
    for name in ("create_access_token", "create_sign_in_link"):
        call(name, token=token)
    call("revoke_token", token_id=call("rotate_token", token=token)["token_id"])
    call("replace_principal", principal_id=call("create_principal", principal_id=f"{user}-c")["principal_id"])
    call("revoke_principal", principal_id=call("create_principal", principal_id=f"{user}-b")["principal_id"])
    call("offboard_user", user_id=user)


def sharing(call: Call, number: int) -> None:
    group, project = {"group_id": f"team-{number}"}, {"project": f"git.example.org/team/{number}"}
    call("create_group", **group)
    call("bind_project", **group, **project)
    token = call("create_principal", principal_id=f"member-{number}", **group)["token"]
    call("ingest_transcript", token=token, session_id=f"shared-{number}", turns=session(number), **project)
    call("share_lessons", token=token, earlier=True, **project)
    call("add_rule", token=token, avoid=f"touching release {number}", **project)
    call("get_project", token=token, **project)
    for proposal in call("list_proposals", **group)["proposals"]:
        call("review_proposal", proposal_id=proposal["proposal_id"], verdict="adopt")


def administering(call: Call, number: int) -> None:
    memory = {"memory_id": _fact(call, number, group_id=GROUP)}
    for name in ("trace_memory", "pin_memory"):
        call(name, **memory)
    call("list_actions", memory_ids=[*memory.values()])
    call("erase", **memory, dry_run=True)
    charter = call("get_charter")["text"]
    for name in ("preview_charter", "set_charter"):
        call(name, text=charter)
    call("set_settings", text="", dry_run=True)
    call("configure_llm", endpoints=[])
    call("create_console_link")
    call("write_summary")
    call("define_category", name=f"topic {number}")
    for category in call("list_categories")["categories"][:1]:
        call("get_category", category_id=category["category_id"])
    for insight in call("list_insights")["insights"][:1]:
        call("review_insight", insight_id=insight["insight_id"], verdict="retire")


def browsing(call: Call, _: int) -> None:
    """Every read that needs no argument."""
    needed = {"explain_access": {"group_id": GROUP}, "get_project": {"project": "git.example.org/team/0"}}
    for name, operation in table().items():
        if operation.effect == "reads" and not any(each.required for each in msgspec.structs.fields(operation.request)):
            call(name, **needed.get(name, {}))


def approving(call: Call, send: Call) -> None:
    """OAuth's authorization code flow. `send` takes the method, the route and httpx's arguments."""
    back, verifier = "http://127.0.0.1/back", "v" * 43
    metadata = {"client_name": "Chat", "redirect_uris": [back], "token_endpoint_auth_method": "none"}
    client = {"client_id": send("POST", "/oauth/register", json=metadata).json()["client_id"], "redirect_uri": back}
    challenge = {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
    asked = client | challenge | {"response_type": "code"}
    send("GET", "/oauth/authorize", params=asked)
    form = {"request": urlencode(asked), "proof": call("create_sign_in_link")["path"], "decision": "approve"}
    approved = send("POST", "/oauth/authorize", data=form)
    code = dict(parse_qsl(urlsplit(approved.headers["location"]).query))["code"]
    exchange = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
    refresh = send("POST", "/oauth/token", data=client | exchange).json()["refresh_token"]
    send("POST", "/oauth/token", data=client | {"grant_type": "refresh_token", "refresh_token": refresh})
    call("revoke_approval", principal_id=call("list_approvals")["approvals"][-1]["principal_id"])


def running_an_application(send: Call, number: int) -> None:
    """Through EidolonDB's routes. `send` takes the method, the route, and the id in it if it has one."""

    def read_and_delete(path: str, item_id: str) -> None:
        for method in ("GET", "DELETE"):
            send(method, f"{path}/{{id}}", item_id)

    agent, other = (send("POST", "/entities", type="agent", name=f"{name}{number}")["id"] for name in "ab")
    send("PATCH", "/entities/{id}", agent, name=f"c{number}")
    one, two = (send("POST", "/memories", tier="semantic", content=news(number + n))["id"] for n in range(2))
    send("PATCH", "/memories/{id}", one, importanceScore=0.9)
    send("POST", "/memories/{id}/access", one)
    send("POST", "/memories/query", text=question(number))
    send("POST", "/context/build", currentInput=question(number))
    send("POST", "/validate", claim=TEAM.facts[number % len(TEAM.facts)].text)
    send("POST", "/feedback/mark-used", memoryIds=[one])
    send("GET", "/feedback/stats/{id}", one)
    send("GET", "/ingest/traces/{id}", send("POST", "/ingest", content=news(-number), source="note")["traceId"])
    send("POST", "/conflicts/detect")
    send("POST", "/conflicts/resolve", memoryIdA=one, memoryIdB=two, strategy="manual")
    send("POST", "/lifecycle/run", dryRun=True)
    ends = {"fromType": "entity", "fromId": agent, "toType": "entity", "toId": other}
    relation = send("POST", "/relations", type="knows", **ends)["id"]
    send("GET", "/relations", fromId=agent)
    send("GET", "/relations/traverse", startType="entity", startId=agent)
    send("GET", "/events/{id}", send("POST", "/events", eventType="started")["id"])
    lists = "memories memories/stats feedback/stats feedback/retrieval/stats lifecycle/runs grants entities events"
    for path in (*lists.split(), "events/timeline"):
        send("GET", f"/{path}")
    artifact = send("POST", "/artifacts", kind="note", mimeType="text/plain", content=news(number))["artifact"]
    read_and_delete("/artifacts", artifact["id"])
    read_and_delete("/grants", send("POST", "/grants", ownerEntityId=agent)["id"])
    read_and_delete("/relations", relation)
    read_and_delete("/memories", two)
    read_and_delete("/entities", other)


AGENT_WORKLOADS = (recalling, writing, curating, thinking)
ADMIN_WORKLOADS = (browsing, admitting, sharing, administering)
