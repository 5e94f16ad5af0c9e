"""`muniment onboard`."""

import secrets
from pathlib import Path

import click

from muniment.cli.gateway import bind_option, local_gateway, service_option
from muniment_client import Connection, profile
from muniment_client.harnesses import HARNESSES
from muniment_client.harnesses.connecting import Choices, connect
from muniment_client.harnesses.enrolment import whoami
from muniment_core.errors import Unavailable
from muniment_core.settings import Settings


@click.command()
@bind_option
@service_option
@click.option("--owner", help="Whom the agents act for. [default: as last time, at first the admin's owner]")
@click.option(
    "--harness",
    "harnesses",
    multiple=True,
    type=click.Choice(list(HARNESSES)),
    help="May be repeated. [default: all that are found]",
)
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder whose AGENTS.md gets the block about memory.",
)
@click.option("--capture/--no-capture", default=None, help="Store the turns of conversations. [default: on at first]")
@click.option("--replace", is_flag=True, help="Replace an earlier connection, or another server named muniment.")
def onboard(
    bind: str | None,
    service: str | None,
    owner: str | None,
    harnesses: tuple[str, ...],
    project: Path | None,
    capture: bool | None,
    replace: bool,
) -> None:
    """Start the appliance and connect this user's coding agents to it. Safe to repeat."""
    gateway = local_gateway()
    if not gateway.url():
        _fetch_models()
    url = gateway.start(bind, service)
    click.echo(f"Muniment is running at {url}, with its data in {gateway.home.path}.")
    admin_token = gateway.home.admin_token.read_text().strip()
    choices = Choices(
        # A certificate is for the public name, not for the address that the appliance listens on.
        gateway=(url.startswith("https:") and Settings.load().public_url) or url,
        token=admin_token,
        owner=owner,
        harnesses=harnesses,
        folder=project,
        capture=capture,
        replace=replace,
        start=gateway.start_command(),
    )
    for line in connect(choices):
        click.echo(line)
    saved = profile.required()
    click.echo(_prove(saved))
    agents, admin = (whoami(saved["url"], token)["owner"] for token in (saved["token"], admin_token))
    if agents != admin:
        click.echo(
            f"The agents act for `{agents}`, and `muniment add` for `{admin}`, "
            f"so they do not see what `{admin}` stores privately."
        )


def _fetch_models() -> None:
    """Here rather than in the service, where nobody would see the progress or a failure."""
    from muniment_core.models.inference import fetch_models  # too slow to import for `muniment --help`

    settings = Settings.load()
    click.echo(f"Preparing the models in {settings.models}")
    fetch_models(settings.models, settings.embedder)


def _prove(saved: "profile.Profile") -> str:
    """With the tokens that the agents will use."""
    note = f"The onboarding check has the number {secrets.randbelow(10**9)}."
    with Connection(saved["url"], saved["token"]) as writer:
        memory_id = writer.call("add_memory", message=note, group_id="private")["memory_ids"][0]
        try:
            for name, token in (saved["harnesses"] or {"this client": saved["token"]}).items():
                with Connection(saved["url"], token) as reader:
                    rows = reader.call("search_memory", query=note)["results"]
                if memory_id not in [row["id"] for row in rows]:
                    raise Unavailable(f"A memory was stored, but {name} cannot recall it. Run `muniment doctor`.")
        finally:
            writer.call("forget", memory_id=memory_id)
    return "A test memory was stored, recalled with each agent's token, and archived."
