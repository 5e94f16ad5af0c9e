from bench import workloads
from bench.scratch import scratch
from bench.sweep import Sweeper
from bench.team import Coding, Team
from muniment.eidolon.table import ID, ROUTES
from muniment_functions.runtime.operations import table

NEED_INSIGHTS = {"get_category", "review_insight"}
CALLED_BY_THE_APPLIANCE = {"count_app_retrievals"}
REPORT = "The upload failed because `app/retry.py` gave up after one attempt. It now waits and tries three times."
SESSION = [
    {"speaker": "user", "text": "Why does the upload fail on a slow network?"},
    {"speaker": "assistant", "text": REPORT, "activity": {"files": ["app/retry.py"], "commits": ["abc1234"]}},
]


def test_the_sweep_calls_every_operation_and_route(models):
    with scratch() as appliance:
        team = Team(appliance, Coding([SESSION]))
        team.grow_to(1)
        assert "three times" in team.members[0].reads("app/retry.py")
        sweeper = Sweeper(appliance, team)
        sweeper.run()
    called = {name.partition(",")[0] for name, _ in sweeper.times}
    assert {f"{route.method} {route.path.replace(ID, '{id}')}" for route in ROUTES} - called == set()
    interactive = {name for name, operation in table().items() if not operation.every}
    elsewhere = workloads.MAINTENANCE | NEED_INSIGHTS | CALLED_BY_THE_APPLIANCE | {route.operation for route in ROUTES}
    assert interactive - elsewhere - called == set()
