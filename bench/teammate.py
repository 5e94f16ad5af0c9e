"""What a teammate with no sessions of their own is told, once a project's developers share their lessons."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import fit_lessons
from bench.sessions import Project, largest, plain, projects
from bench.work import Developer, fitted_without, imported, means, scores_of

GROUP, SHORTEST_PROMPT = "team", 4  # fewer words, such as "run the tests", are anyone's


def teammate(data: Path) -> Iterator[dict[str, Any]]:
    project = largest(data)
    others = [other for other in projects(data) if other.name != project.name]
    name = f"git.example.org/team/{project.name}"
    with fitted_without(project, fit_lessons.all_examples(data)) as appliance:
        developers, newcomer = imported(appliance, project), Developer(appliance, "newcomer", project.name)
        admin = appliance.admin
        admin.call("create_group", group_id=GROUP)
        admin.call("bind_project", project=name, group_id=GROUP)
        for member in (*developers, "newcomer"):
            admin.call("grant_role", principal_id=member, group_id=GROUP, role="worker")
        for developer in developers.values():
            developer.connection.call("share_lessons", project=name, earlier=True)
        yield {"reader": "authors"} | means(scores_of(project, others, developers.__getitem__)) | {"prompts read": ""}
        scores = means(scores_of(project, others, lambda _: newcomer))
        yield {"reader": "teammate"} | scores | {"prompts read": _prompts_read(newcomer, project)}


def _prompts_read(reader: Developer, project: Project) -> str:
    """Of the prompts that were typed, those whose words stand in anything that the reader can list."""
    texts: list[str] = []
    for kind in ("fact", "rule", "turn", "episode", "lesson"):
        cursor = None
        while True:
            page = reader.connection.call("list_memories", kind=kind, limit=1000, cursor=cursor)
            texts += [plain(row["content"]) for row in page["memories"]]
            if not (cursor := page.get("next_cursor")):
                break
    readable = "\n".join(texts)
    turns = (turn for sessions in project.sessions.values() for turns in sessions.values() for turn in turns)
    typed = {plain(turn["text"]) for turn in turns if turn["speaker"] == "user" and turn.get("form") != "plan"}
    prompts = [prompt for prompt in typed if len(prompt.split()) >= SHORTEST_PROMPT]
    return f"{sum(prompt in readable for prompt in prompts)} of {len(prompts)}"
