"""Print this project's stated and confirmed rules as a diff to AGENTS.md, for you to apply and commit.

It only adds lines, under the heading "Rules". It leaves out rules that are inferred, disputed or of another branch,
those that hold in all your projects, and those that came from a file.
"""

import argparse
import re
import sys
from difflib import unified_diff
from pathlib import Path

from muniment_client import ClientError
from muniment_client.edits.kinds import BEGIN
from muniment_client.files import write_whole
from muniment_client.project import repository_of
from muniment_client.repository.head import branch_of
from muniment_client.terminal import Row, all_rows, connection_in, counted, json_option, printable, show, whole_text

HEADING = "## Rules"
_SECTION = re.compile(rf"(?ms)^{HEADING}[ \t]*\r?$.*?(?=\s*(?:^#{{1,6}} |^{re.escape(BEGIN)}|\Z))")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="change the file, in place of printing the diff")
    json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    root, file = _agents_file()
    try:
        before = file.read_bytes().decode() if file.exists() else ""
    except UnicodeDecodeError:
        raise ClientError(f"{file} is not UTF-8. Convert it first.") from None
    with connection_in(root) as connection:
        owner = connection.call("whoami")["owner"]
        rows = [row for row in all_rows(connection, kind="rule") if _belongs(row, owner, branch_of(root))]
        stated = dict.fromkeys(_one_line(whole_text(connection, row)) for row in reversed(rows))
    rules = [rule for rule in stated if _words(rule) not in _words(before)]
    after = _with_rules(before, rules) if rules else before
    diff = _diff(file.relative_to(root).as_posix(), before if file.exists() else None, after) if rules else ""
    if written := bool(rules and arguments.write):
        write_whole(file, after.encode(), file.stat().st_mode & 0o777 if file.exists() else 0o644)
    if arguments.json or written:
        reply = {"file": str(file), "rules": rules, "diff": diff, "written": written}
        show(reply, arguments.json, lambda _: [f"Added {counted(len(rules), 'rule')} to {file}. Read and commit it."])
    elif rules:
        print(diff, end="")
    else:
        print("AGENTS.md lacks no rule. `muniment-client review` confirms inferred ones.", file=sys.stderr)
    return 0


def _agents_file() -> tuple[Path, Path]:
    if not (root := repository_of(Path.cwd())):
        raise ClientError("This folder is not in a git repository.")
    file = Path(root, "AGENTS.md").resolve()  # it is often a link to CLAUDE.md
    if not file.is_relative_to(root):
        raise ClientError(f"AGENTS.md is a link to {file}, which is outside the repository.")
    return Path(root), file


def _belongs(row: Row, owner: str, branch: str | None) -> bool:
    about = row["metadata"]
    is_ours = bool(about.get("project")) and bool(about.get("group_id") or about["user_id"] == owner)
    is_from_a_file = any(tag.startswith("file:") for tag in about.get("tags", ()))
    is_for_the_charter = row["content"].startswith("Charter rule [")
    holds = about.get("branch") in (None, branch) and not (about.get("inferred") or about.get("disputed_by"))
    return is_ours and holds and not (is_from_a_file or is_for_the_charter)


def _one_line(rule: str) -> str:
    """A comment would hide the lines after it, or pass for the mark of Muniment's own block."""
    return printable(" ".join(rule.split())).replace("<!--", "&lt;!--")


def _words(text: str) -> str:
    """For finding a whole sentence however it is wrapped or marked up, and not as the tail of "Never …"."""
    sentences = re.split(r"[.!?](?:\s|$)|^\s*(?:[-*+]|\d+\.|#+) |\n\s*\n", text.casefold(), flags=re.MULTILINE)
    words = (" ".join(re.findall(r"\w+", sentence)) for sentence in sentences)
    return f"|{'|'.join(filter(None, words))}|"


def _with_rules(text: str, rules: list[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    bullets = newline.join(f"- {rule}" for rule in rules)
    if not (section := _SECTION.search(text)):
        return (2 * newline).join(filter(None, (text.rstrip("\r\n"), HEADING, bullets))) + newline
    end = section.start() + len(section[0].rstrip())
    gap = newline if "\n- " in section[0] else 2 * newline
    return text[:end] + gap + bullets + (text[end:] or newline)


def _diff(name: str, before: str | None, after: str) -> str:
    """As `git apply` takes it."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before or "", after))
    lines = unified_diff(old, new, "/dev/null" if before is None else f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
