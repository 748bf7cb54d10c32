"""What the user docs show, and so a program may rely on, a line for each thing.

`python -m tests.promises.surface` adds what they newly show. A name that leaves the docs stays promised.
"""

import asyncio
import inspect
import re
from functools import cache
from pathlib import Path

import click

import salticid
from salticid import features
from salticid.cli import salticid as top
from salticid.features import OPTIONS
from salticid.library import Library, LibraryEntry
from salticid.model.capture import Capture
from salticid.model.settings import DEFAULTS
from salticid.serve.api import ENDPOINTS, openapi
from salticid.serve.mcp.server import build
from salticid.serve.runs import Runs
from tests.promises import fields

SNAPSHOT = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]
FOR_DEVELOPERS = ("architecture", "benchmarks")
LIST_FIELDS = ("items", "total", "next", "is_current")
# Routes that answer as a command or a table does, and the pages that show those fields.
ANSWERS = dict.fromkeys(("changes", "diff", "history"), "refresh") | dict.fromkeys(
    ("states", "transitions"), "javascript"
)
ANSWERS |= {"library": "library", "page": "data", "posts": "posts", "search": "search", "status": "crawling mcp"}
# These classes have other members too, which docs/python.md leaves out and so does not promise.
MEMBERS = {
    "Page": "body content_type depth links score status text title tree url",
    "Policy": "inspect judge load reconsider save see",
    "Visit": "depth is_revisit source text url",
}
PAGE = salticid.Page(salticid.Visit(""), Capture("", 0), DEFAULTS)


@cache
def current():
    formats = (f"format {name}" for name in features.exporter().names)
    return {*_commands(top, "salticid"), *fields.current(), *_python(), *_routes(), *_tools(), *formats}


def documented():
    return set(filter(_is_shown, current()))


def _is_shown(line):
    """Whether the docs have the line's names in code, where they describe its command or interface."""
    match line.split():
        case ["salticid", "crawl", flag]:
            return _on_a_page(flag)
        case ["salticid", "lab", "biospider", flag]:  # Its settings are also keys of a file.
            return _on_a_page(flag, pages="biospider") or _on_a_page(flag[2:], pages="biospider")
        case ["salticid", "explore" | "forum" | "match" | "refresh" as command, flag] if (
            f"salticid crawl {flag}" in current()
        ):
            return _in_a_passage(command, flag)  # Else it is promised once, for `crawl`.
        case ["salticid", *words]:
            return _on_a_page(*(word for word in words if word not in ("argument", "gives") and not word[0].isdigit()))
        case ["python", "option", name, *choice]:
            flag = name.replace("_", "-")
            return any(_on_a_page(spelling, *choice) for spelling in (name, f"--{flag}", f"--no-{flag}"))
        case ["python", name, *_]:
            return _on_a_page(re.findall(r"\w+", name.partition("=")[0])[-1], pages="python library search rules")
        case ["format", name]:
            return _on_a_page(name, pages="data")
        case ["mcp", *_, name]:
            return _on_a_page(name, pages="mcp")
        case [_, path, "gives", name] if name not in LIST_FIELDS:
            route = path.split("/")[2]
            return _in_a_passage(route, name, pages="serve") or (
                route in ANSWERS and _on_a_page(name, pages=ANSWERS[route])
            )
        case [_, path, *rest]:
            return _on_a_page(path.split("/")[2], *rest[1:], pages="serve")
    raise ValueError(line)


def _on_a_page(*names, pages=""):
    return any(set(names) <= set().union(*passages) for passages in _passages(pages))


def _in_a_passage(*names, pages=""):
    return any(set(names) <= passage for passages in _passages(pages) for passage in passages)


@cache
def _passages(pages):
    """For each of these pages, or of all, the words in code of each paragraph, list item, table row and command."""
    paths = [ROOT / "docs" / f"{name}.md" for name in pages.split()] or [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    return [list(_code_in(path.read_text())) for path in paths if path.stem not in FOR_DEVELOPERS]


def _code_in(page):
    pieces = page.split("```")
    code = [line.partition("# ")[0] for block in pieces[1::2] for line in block.splitlines()]
    code += [" ".join(passage.split("`")[1::2]) for passage in re.split(r"\n(?=[\n|]|- )", "".join(pieces[::2]))]
    return (set(re.findall(r"[\w-]+", text)) for text in code)


def promised():
    return set(SNAPSHOT.read_text().splitlines())


def _commands(command, path):
    yield path
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    yield from (f"{path} argument {n}{'...' * (one.nargs < 0)}" for n, one in enumerate(arguments, 1))
    options = [one for one in command.params if one not in arguments and not one.hidden]
    flags = {flag for one in options for flag in (*one.opts, *one.secondary_opts)}
    yield from (f"{path} {flag}" for flag in flags)
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _python():
    for name in salticid.__all__:
        thing = getattr(salticid, name)
        if name in MEMBERS:
            yield from (line for member in MEMBERS[name].split() for line in _member(thing, member))
        elif name == "Site":
            yield from _members(thing)
        else:
            yield from _signature(name, thing)
    yield from _members(Library)
    yield from (f"python Entry.{field}" for field in LibraryEntry._fields)
    for name, option in OPTIONS.items():
        yield f"python option {name}"
        choices = option.metavar.split("|") if option.metavar.islower() else ()
        yield from (f"python option {name} {choice}" for choice in choices)


def _members(kind):
    return (line for name in vars(kind) if not name.startswith("_") for line in _member(kind, name))


def _member(kind, name):
    is_field = name in vars(PAGE) if kind is salticid.Page else name in getattr(kind, "__dataclass_fields__", ())
    return _signature(f"{kind.__name__}.{name}", None if is_field else getattr(kind, name))


def _signature(name, thing):
    yield f"python {name}"
    if inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
        for place, one in enumerate(inspect.signature(thing).parameters.values()):
            position = f" at {place}" if one.kind is one.POSITIONAL_OR_KEYWORD else ""
            if one.name != "self":
                yield f"python {name}({one.replace(annotation=one.empty)}){position}"


def _routes():
    document = openapi.document(ENDPOINTS)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} takes {one['name']}" for one in operation.get("parameters", ()))
            yield from (f"{route} takes {name}" for name in _properties(operation.get("requestBody")))
            yield from (f"{route} gives {name}" for name in _properties(operation["responses"].get("200")))


def _tools():
    for tool in asyncio.run(build(Path(), Runs(Path())).list_tools()):
        yield from (f"mcp {tool.name} takes {name}" for name in _properties(tool.input_schema))
        yield from (f"mcp {tool.name} gives {name}" for name in _properties(tool.output_schema))


def _properties(schema):
    """The names in a JSON schema, at any depth."""
    for key, value in schema.items() if isinstance(schema, dict) else ():
        yield from value if key == "properties" else ()
        yield from _properties(value)


if __name__ == "__main__":
    lines = documented() | (promised() if SNAPSHOT.exists() else set())
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines)))
