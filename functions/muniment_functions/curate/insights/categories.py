"""list_categories and get_category."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from muniment_core.errors import NotFound
from muniment_core.identity import group_of
from muniment_core.pacing import paced
from muniment_core.records.insights import Category, CategoryRoute, Survey
from muniment_core.vocabulary import Label
from muniment_functions.domain.insights.scopes import holding
from muniment_functions.domain.insights.surveys import Studied, foremost, spelled, survey_of, surveys
from muniment_functions.domain.rows import Row, row_for
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

MOST_ENTITIES = 24


class ShownCategory(Reply, omit_defaults=True):
    category_id: str
    name: str
    size: int
    user_id: str
    group_id: str | None = None
    project: str | None = None


class CategoryMap(Reply):
    categories: list[ShownCategory]
    routes: list[CategoryRoute]
    omitted: int


@operation(needs=Permission.READ, effect="reads")
async def list_categories(context: Context, request: Studied) -> CategoryMap:
    """List the topics of what you can read, the largest first, and the routes between them.

    A route joins two categories that share more memories than chance would give them. Both are as of the last pass.
    """
    found = {survey.id: survey for survey in await surveys(context, request)}
    ids = foremost(request.limit, *(survey.categories for survey in found.values()))
    stored = await context.fetch(Category, ids)
    named = [_shown(context, each, found[each.scope]) async for each in paced(stored)]
    shown = {each.category_id: each for each in named if each.name}
    routes = [route for survey in found.values() for route in survey.routes if route.a in shown and route.b in shown]
    total = sum(len(survey.categories) for survey in found.values())
    return CategoryMap(list(shown.values()), routes, total - len(named))


class CategoryWanted(Request, frozen=True):
    category_id: Label
    limit: Annotated[int, Meta(ge=1, le=100)] = 20


class CategoryEntity(Reply):
    name: str
    memory_ids: list[str]


class CategoryContents(Reply):
    category: ShownCategory
    entities: list[CategoryEntity]
    memories: list[Row]


@operation(needs=Permission.READ, effect="reads")
async def get_category(context: Context, request: CategoryWanted) -> CategoryContents:
    """Show a category's most typical memories, and the entities that they name."""
    category = await context.get(Category, request.category_id)
    if not (category and (survey := await survey_of(context, category.scope))):
        raise NotFound(f"There is no category `{request.category_id}`. Find its id with list_categories.")
    memories = holding(context.view, category.members)[: request.limit]
    names = Counter(name for memory in memories for name in memory.entities).most_common(MOST_ENTITIES)
    entities = [CategoryEntity(name, [each.id for each in memories if name in each.entities]) for name, _ in names]
    rows = [row_for(context.view, memory) for memory in memories]
    return CategoryContents(_shown(context, category, survey), entities, rows)


def _shown(context: Context, category: Category, survey: Survey) -> ShownCategory:
    name = spelled(context.view, category.name)
    return ShownCategory(category.id, name, category.size, survey.user_id, group_of(survey.space), survey.project)
