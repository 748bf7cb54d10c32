"""`learned/SITE.plan.json`: how a site's threads, or its pages like a sample, are reached.

Like the other learned files, it is written when a run ends, and taken in when it has been edited or is new.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from salticid.errors import UsageError
from salticid.forum.plan import PLANNER, Plan
from salticid.store import learned
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.web.encoding import decode_file


def saved(reader: Reader) -> dict[Path, Plan]:
    """The plans in the databases, by the file that each belongs in."""
    found = reader.recall(PLANNER, containing='"steps":')
    return {
        reader.root / learned.FOLDER / (quote(key.removesuffix(" plan"), safe="") + learned.PLAN): Plan.from_json(value)
        for key, value in found.items()
        if key.partition(" ")[2] == "plan"
    }


def write(reader: Reader) -> None:
    for path, plan in saved(reader).items():
        fields = plan.to_json()
        steps = ",\n".join(f"    {json.dumps(step, ensure_ascii=False)}" for step in fields["steps"])
        lines = [
            f'  "{name}": ' + (f"[\n{steps}\n  ]" if name == "steps" else json.dumps(value, ensure_ascii=False))
            for name, value in ({"checksum": learned.checksum(fields)} | fields).items()
        ]
        learned.write_if_changed(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_file(path: Path) -> tuple[Plan, bool]:
    """The plan, and whether it has been edited since it was written."""
    try:
        found = json.loads(decode_file(path.read_bytes()))
        plan = Plan.from_json(found)
    except OSError as error:
        raise UsageError(f"Cannot read the plan {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise UsageError(
            f"{path} is not valid JSON: {error.msg}, at line {error.lineno}, column {error.colno}."
        ) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a usable plan: {error}.") from None
    return plan, found.get("checksum") != learned.checksum(plan.to_json())


def read(root: Path) -> Iterator[tuple[str, Plan, bool]]:
    """Each file's site and plan, and whether it has been edited."""
    for path in sorted((root / learned.FOLDER).glob(f"*{learned.PLAN}")):
        yield unquote(path.name.removesuffix(learned.PLAN)), *read_file(path)


def take_in(shard: Shard, site: str, plan: Plan, edited: bool) -> None:
    """The next round follows it. A crawl that is resumed with the plan that it already follows just goes on."""
    progress, own = (shard.recall(PLANNER, key).get(key, {}) for key in (f"{site} progress", f"{site} plan"))
    # After a run that was cut off, the file may be older than what is saved. Otherwise a difference is an edit.
    is_new = edited or not own or (progress.get("finished") and own != plan.to_json())
    if is_new and (progress.get("given") != plan.to_json() or progress["finished"]):
        shard.remember(PLANNER, f"{site} given", plan.to_json())
        shard.remember(PLANNER, f"{site} plan", plan.to_json())
