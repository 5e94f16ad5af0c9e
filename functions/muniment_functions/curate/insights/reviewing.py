"""list_insights and review_insight."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from muniment_core.errors import Conflict, Forbidden, NotFound
from muniment_core.identity import group_of
from muniment_core.index import Filter
from muniment_core.pacing import paced
from muniment_core.records import Memory
from muniment_core.records.insights import Hypothesis, InsightStatus, InsightType
from muniment_core.vocabulary import Label
from muniment_functions.domain.insights.scopes import holding, reads_all
from muniment_functions.domain.insights.surveys import spelled
from muniment_functions.domain.rows import Row, row_for
from muniment_functions.domain.scope import place_beside
from muniment_functions.domain.write.pipeline import remember
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission, authorize

_ORDER = ("promoted", "proposed", "retired")
Verdict = Literal["promote", "retire", "reopen"]
_OUTCOMES: dict[Verdict, InsightStatus] = {"promote": "promoted", "retire": "retired", "reopen": "proposed"}


class InsightsWanted(Request, frozen=True):
    status: InsightStatus | None = None
    type: InsightType | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class ShownInsight(Reply, omit_defaults=True):
    insight_id: str
    type: InsightType
    status: InsightStatus
    statement: str
    witnesses: list[Row]
    proposed_at: datetime
    categories: tuple[str, ...] = ()
    pmi: float | None = None  # of its weakest hop
    group_id: str | None = None  # of its witnesses
    decided_by: str | None = None
    verdicts: tuple[Verdict, ...] = ()  # those that the caller can give
    rule_id: str | None = None  # of the rule that was adopted from it, while that holds


class ShownInsights(Reply):
    insights: list[ShownInsight]
    omitted: int


@operation(needs=Permission.READ, effect="reads")
async def list_insights(context: Context, request: InsightsWanted) -> ShownInsights:
    """List hypotheses and proposed rules, with their witnesses: the promoted first, then the proposed and the retired.

    A hypothesis shows to those who read both the `insights` group and the whole space of its witnesses.
    """
    found = [
        each
        async for page in context.scan(Hypothesis)
        async for each in paced(page)
        if request.status in (None, each.status) and request.type in (None, each.type) and _may_see(context, each)
    ]
    found.sort(key=lambda each: (_ORDER.index(each.status), -each.proposed_at.timestamp(), each.id))
    shown = [_shown(context, each) async for each in paced(found[: request.limit])]
    return ShownInsights(shown, len(found) - len(shown))


class InsightReview(Request, frozen=True):
    insight_id: Label
    verdict: Verdict


@operation(needs=Permission.WRITE, effect="changes")
async def review_insight(context: Context, request: InsightReview) -> ShownInsight:
    """Promote or retire an insight. Promoting a proposed rule adopts it for every project of its space.

    `reopen` takes back any other verdict, an adoption only once its rule is forgotten. A hypothesis needs an admin,
    and a group's rule a moderator.
    """
    hypothesis = await context.get(Hypothesis, request.insight_id)
    if not (hypothesis and _may_see(context, hypothesis)):
        raise NotFound(f"There is no insight `{request.insight_id}`. Find its id with list_insights.")
    authorize(context.caller, Permission.MODERATE, "review an insight", hypothesis.space)
    if rule_id := _adopted(context, hypothesis):
        raise Conflict(f"This rule has been adopted. To withdraw it, forget `{rule_id}`.")
    if hypothesis.type == "rule" and request.verdict == "promote":
        await _adopt(context, hypothesis)
    decided_by = None if request.verdict == "reopen" else context.caller.principal
    decided = replace(hypothesis, status=_OUTCOMES[request.verdict], decided_by=decided_by)
    await context.put([decided.space], decided)
    return _shown(context, decided)


async def _adopt(context: Context, proposal: Hypothesis) -> None:
    if _is_anothers(context, proposal):
        raise Forbidden("Only its owner adopts a rule in a private space. Ask them to.", proposal.space)
    if not (lessons := _quoted(context, proposal)):
        raise Conflict("The lesson that this rule quotes no longer holds. State the rule with add_rule instead.")
    first = lessons[0]
    place = place_beside(context, replace(first, project=None))
    # Only the lesson that it quotes is a source, as a memory is erased with any of its sources.
    await remember(
        context,
        place,
        first.content,
        sources=[first.id],
        because=[each.id for each in lessons[1:]],
        whole=True,
        kind="rule",
        metadata=first.metadata,
        importance=0.8,
    )


def _adopted(context: Context, proposal: Hypothesis) -> str | None:
    if proposal.type != "rule" or proposal.status != "promoted":
        return None
    rules = context.view.where(Filter(spaces=[proposal.space], projects=[None], kinds=["rule"]))
    return next((rule.id for rule in rules.referring_to(proposal.lessons[0])), None)


def _is_anothers(context: Context, proposal: Hypothesis) -> bool:
    return not group_of(proposal.space) and proposal.space != context.caller.private_space


def _quoted(context: Context, proposal: Hypothesis) -> list[Memory]:
    """Its lessons that still hold, or none if the one whose words it has does not."""
    lessons = [each for each in holding(context.view, proposal.lessons) if each.space == proposal.space]
    return lessons if lessons and lessons[0].id == proposal.lessons[0] else []


def _verdicts(context: Context, hypothesis: Hypothesis) -> tuple[Verdict, ...]:
    is_rule = hypothesis.type == "rule"
    if not context.caller.may_in(hypothesis.space, Permission.MODERATE) or _adopted(context, hypothesis):
        return ()
    barred = {hypothesis.status}
    if is_rule and (_is_anothers(context, hypothesis) or not _quoted(context, hypothesis)):
        barred.add("promoted")
    return tuple(verdict for verdict, status in _OUTCOMES.items() if status not in barred)


def _may_see(context: Context, hypothesis: Hypothesis) -> bool:
    caller = context.caller
    allowed = reads_all(caller, hypothesis.audience) and (
        hypothesis.type == "rule" or reads_all(caller, (hypothesis.space,))
    )
    return allowed and any(context.view.row_of(each) is not None for each in hypothesis.witnesses)


def _shown(context: Context, hypothesis: Hypothesis) -> ShownInsight:
    view, hops = context.view, hypothesis.hops
    witnesses = view.each(hypothesis.witnesses)
    names = {end: spelled(view, name) or "…" for hop in hops for end, name in zip(hop.ends, hop.names, strict=True)}
    path = list(names)
    if hypothesis.type == "route":
        outer = [end for end in path if not all(end in hop.ends for hop in hops)]
        path = [*outer[:1], *(end for end in path if end not in outer), *outer[1:]]
    joined = " comes up with ".join(f"“{names[end]}”" for end in path[:2])
    statement = joined + "".join(f", which comes up with “{names[end]}”" for end in path[2:]) + "."
    return ShownInsight(
        insight_id=hypothesis.id,
        type=hypothesis.type,
        status=hypothesis.status,
        statement=statement if hops else witnesses[0].content,
        witnesses=[row_for(view, memory) for memory in witnesses],
        proposed_at=hypothesis.proposed_at,
        categories=tuple(path),
        pmi=min((hop.pmi for hop in hops), default=None),
        group_id=group_of(hypothesis.audience[0]),
        decided_by=hypothesis.decided_by,
        verdicts=_verdicts(context, hypothesis),
        rule_id=_adopted(context, hypothesis),
    )
