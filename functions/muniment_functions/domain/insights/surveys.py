"""Reads the surveys that find_insights stores, one for each space and project, as far as the caller may see them."""

from heapq import nsmallest
from typing import Annotated

from msgspec import Meta

from muniment_core.identity import INSIGHTS, group_space
from muniment_core.index import View
from muniment_core.records.insights import Definition, Name, Standings, Survey, Word
from muniment_functions.domain.insights.scopes import reads_all
from muniment_functions.domain.scope import UserScope, project_named, space_named
from muniment_functions.runtime.arguments import Identifier
from muniment_functions.runtime.context import Context

INSIGHTS_SPACE = group_space(INSIGHTS)


def spelled(view: View, name: Name) -> str:
    return ", ".join(filter(None, (word if isinstance(word, str) else _read(view, word) for word in name)))


def _read(view: View, word: Word) -> str | None:
    return memory.content[word.start : word.end] if (memory := view.get(word.memory_id)) else None


async def definitions(context: Context) -> list[Definition]:
    return sorted(await context.find(Definition), key=lambda each: each.name)


def foremost(count: int, *standings: Standings) -> list[str]:
    """That many ids, with the highest layer first, then the largest."""
    ordered = nsmallest(count, ((-layer, -size, key) for each in standings for key, (layer, size) in each.items()))
    return [key for _, _, key in ordered]


class Studied(UserScope, frozen=True, kw_only=True):
    group_id: Identifier | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 100


async def surveys(context: Context, request: Studied) -> list[Survey]:
    project = project_named(context, request.project)
    return [
        survey
        for survey in sorted(await context.watched(Survey), key=lambda each: each.id)
        if reads_all(context.caller, survey.audience)
        and request.user_id in (None, survey.user_id)
        and (not project or context.view.aliases.canonical(survey.project) in (None, project))
        and (not request.group_id or space_named(context, request.group_id) in survey.audience)
    ]


async def survey_of(context: Context, scope_id: str) -> Survey | None:
    survey = await context.get(Survey, scope_id)
    return survey if survey and reads_all(context.caller, survey.audience) else None
