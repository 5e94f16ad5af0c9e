"""The `muniment-client` command. A hook passes through here on every prompt, so only the chosen command is imported."""

from __future__ import annotations

import gc
import os
import sys

from muniment_client import ClientError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse


def main(argv: list[str] | None = None) -> int:
    if sys.platform == "win32":
        print("Error: On Windows, muniment-client needs WSL. Install it and your agents there.", file=sys.stderr)
        return 1
    words = sys.argv[1:] if argv is None else argv
    try:
        if argv is None and _is_plain_hook(words):
            _hook_and_exit(*words[1:])
        arguments = _parser(words[0] if words else None).parse_args(words)
        status: int = arguments.run_command(arguments)
    except BrokenPipeError:  # as after `| head`
        sys.stdout = None
        return 141
    except (ClientError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _is_plain_hook(words: list[str]) -> bool:
    return words[:1] == ["hook"] and len(words) <= 3 and all(word[:1].isalpha() for word in words)


def _hook_and_exit(harness: str | None = None, event: str | None = None) -> None:
    """Without a parser, garbage collection or the interpreter's teardown, which together take a third of its time."""
    gc.disable()
    from muniment_client.commands import hook

    hook.handle(harness, event)
    sys.stdout.flush()
    os._exit(0)


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    import argparse
    import importlib
    from pathlib import Path

    from muniment_client import commands
    from muniment_client.version import VERSION

    parser = argparse.ArgumentParser("muniment-client", description="Connect your agents and files to Muniment.")
    parser.add_argument("--version", action="version", version=f"muniment-client {VERSION}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    files = Path(commands.__path__[0]).glob("[a-z]*.py")
    # A trailing underscore lets a module stand for a command that is a keyword.
    modules = {file.stem.rstrip("_").replace("_", "-"): file.stem for file in files}
    for name in [chosen] if chosen in modules else sorted(modules):
        module = importlib.import_module(f"{commands.__name__}.{modules[name]}")
        about = module.__doc__ or ""
        command = choices.add_parser(name, help=about.partition("\n")[0], description=about)
        module.configure(command)
        command.set_defaults(run_command=module.run)
    return parser
