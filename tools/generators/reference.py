"""The node reference."""

import json
import re
from collections.abc import Iterator

from .program import NOTICE, Json, Program

HEAD = f"""\
<!-- {NOTICE} -->
# Node reference

`labwire nodes TYPE` prints the same for one type. A port, in **bold**, takes the id of the node
that feeds it. [Nodes](nodes.md) leads to the pages that explain the types.
"""
TABLE = "| Key | Takes | Default | |\n|---|---|---|---|"


def prose(text: str) -> str:
    """Names in 'quotes' become code, and nothing else is markup."""
    parts = re.split(r"(?<!\w)'([^'|]+)'(?!\w)", text)
    parts[::2] = [re.sub(r"([\\*|<$]|(?<!\w)_)", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def default(key: Json) -> str:
    value = key.get("default")
    if value is None:
        return "required" if key["required"] else ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def takes(key: Json) -> str:
    choices = key.get("choices", [])
    if choices and key["takes"].startswith(choices[0]):
        return " ".join(f"`{choice}`" for choice in choices)
    return prose(key["takes"])


def rows(keys: list[Json], form: str) -> Iterator[str]:
    for key in keys:
        cells = [form.format(key["key"]), takes(key), default(key), prose(key["help"])]
        yield f"| {' | '.join(cells)} |"
        yield from rows(key.get("fields", []), f"`{key['key']}[].{{}}`")


def table(node_type: Json, common: bool) -> str:
    def chosen(group: str) -> list[Json]:
        return [key for key in node_type[group] if key.get("common", False) == common]

    lines = [*rows(chosen("ports"), "**{}**"), *rows(chosen("parameters"), "`{}`")]
    if not common:
        lines += rows(node_type.get("results", []), "Result `{}`")
    return "\n".join([TABLE, *lines, ""]) if lines else ""


def common_ports(node_type: Json) -> list[str]:
    return [port["key"] for port in node_type["ports"] if port.get("common")]


def page(program: Program) -> str:
    fullest = max(program.types, key=lambda node_type: len(common_ports(node_type)))
    index = [
        f"| [{each['name']}](#{each['name'].lower()}) | {prose(each['summary'])} |"
        for each in program.types
    ]
    parts = [HEAD, "\n".join(["| Type | |\n|---|---|", *index, ""]), "## Keys of every type\n"]
    parts += ["The nodes that acquire or release have no **when** and no **gate**.\n"]
    parts += [table(fullest, common=True)]
    for each in program.types:
        parts += [f"## {each['name']}\n", prose(each["summary"]) + "\n", table(each, common=False)]
    return "\n".join(filter(None, parts))
