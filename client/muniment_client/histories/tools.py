"""The tools of the coding harnesses, by what they do. Hooks read these tables, so this imports nothing heavy."""

from __future__ import annotations

import re

from muniment_client.histories.roles import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KINDS = {
    "read": "read readfile viewfile",
    "edit": "edit multiedit write notebookedit replace writefile strreplace searchreplace editfile applypatch patch "
    "writetofile replacefilecontent multireplacefilecontent createfile editfiles inserteditintofile "
    "replacestringinfile multireplacestringinfile editnotebookfile",
    "shell": "bash shell runshellcommand exec terminal runcommand runinterminal runterminalcommand",
    "todos": "todowrite writetodos todo updateplan",
    "new_task": "taskcreate",
    "task": "taskupdate",
    "plan": "exitplanmode createplan",
    "subagent": "task agent invokeagent",
    "question": "askuserquestion askuser requestuserinput question",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_PATH_ARGUMENTS = ("file_path", "filePath", "path", "notebook_path", "target_file", "TargetFile", "AbsolutePath")
_LIST_ARGUMENTS = ("files", "replacements")
_PATCH_ARGUMENTS = ("command", "input", "patch", "patchText")


def kind_of(tool: object) -> str | None:
    return _KIND_OF.get(plain(tool))


def paths_in(arguments: dict[str, Any]) -> list[str]:
    """The files that a call reads or edits, as it names them."""
    paths = [path for name in _PATH_ARGUMENTS if isinstance(path := arguments.get(name), str)]
    for name in _LIST_ARGUMENTS:
        for each in listed if isinstance(listed := arguments.get(name), list) else ():
            paths += paths_in(each if isinstance(each, dict) else {"path": each})
    for name in _PATCH_ARGUMENTS:
        if isinstance(patch := arguments.get(name), str):
            paths += re.findall(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", patch, re.MULTILINE)
    return paths
