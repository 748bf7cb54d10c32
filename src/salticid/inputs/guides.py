"""Reads `--guide` files, which tell the browser what to click and type: TOML, or JSON from Chrome's Recorder."""

import difflib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.inputs import toml
from salticid.model.guide import Guide, Target
from salticid.spelling import Opt

_KEYS = ("click", "only", "never", "type", "steps", "allow")
_SELECTOR_KIND = re.compile(r"^(?:aria|text|pierce)/|\[role=.*\]$")


def read(files: Iterable[str]) -> Guide:
    guide = Guide()
    for path in map(Path, files):
        if not path.exists():
            raise UsageError(f"There is no guide {path}. If it was saved, {Opt('guide', '')} goes on without it.")
        text = toml.text_of(path)
        is_recording = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
        rules = None if is_recording else toml.parse(text, path)
        try:
            if rules is None:
                _add_recording(guide, json.loads(text))
            else:
                _add_rules(guide, rules)
        except (ValueError, RecursionError) as error:
            form = " as JSON" if isinstance(error, json.JSONDecodeError) else ""
            raise UsageError(f"The guide {path} cannot be read{form}: {error}.") from None
    return guide


def _add_rules(guide: Guide, rules: dict[str, Any]) -> None:
    for key in rules.keys() - set(_KEYS):
        close = difflib.get_close_matches(key.lower(), _KEYS, 1)
        raise ValueError(f"there is no key {key}; " + (f"try {close[0]}" if close else f"there are {', '.join(_KEYS)}"))
    if not isinstance(rules.get("only", False), bool):
        raise ValueError("only must be true or false")
    if not isinstance(rules.get("type", {}), dict):
        raise ValueError("type must be a table, with a value for each field")
    guide.only |= rules.get("only", False)
    guide.click += [(name,) for name in _texts(rules.get("click", []), "click")]
    guide.never += [(name,) for name in _texts(rules.get("never", []), "never")]
    guide.allow += _texts(rules.get("allow", []), "allow")
    for name, values in rules.get("type", {}).items():
        if name in _KEYS:  # In TOML, whatever follows [type] belongs to it.
            raise ValueError(f'{name} comes after [type]: move it up or, for a field, write "[name={name}]"')
        guide.values[name.strip(),] = tuple(_texts(values, f"the value for {name}"))
    steps = rules.get("steps", [])
    paths = steps if isinstance(steps, list) and all(isinstance(path, list) for path in steps) else [steps]
    guide.paths += [[(name,) for name in _texts(path, "steps")] for path in paths if path]


def _texts(value: object, key: str) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list | bool) or not str(item).strip() for item in items):
        raise ValueError(f"{key} must be text, or a list of texts")
    return [str(item).strip() for item in items]


def _add_recording(guide: Guide, recording: object) -> None:
    """Clicks become a path, and what was typed becomes the value of its field."""
    steps = recording.get("steps") if isinstance(recording, dict) else None
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise ValueError("a recording must have a list of steps")
    path: list[Target] = []
    field: Target | None = None
    for step in steps:
        if step.get("type") in ("click", "doubleClick", "hover"):
            path.append(_target(step))
        elif step.get("type") == "change":
            field = _target(step)
            guide.values[field] = (str(step.get("value", "")),)
            if path and set(path[-1]) & set(field):
                path.pop()  # That click only put the cursor there.
        elif step.get("type") == "keyDown" and step.get("key") == "Enter" and field:
            path.append(field)
    if not path:
        raise ValueError("it has no clicks")
    guide.paths.append(path)


def _target(step: dict[str, Any]) -> Target:
    """A step's selectors. Of a chain through shadow roots only the last is kept, since all roots are searched."""
    selectors = step.get("selectors")
    ways = (
        [way[-1] if isinstance(way, list) and way else way for way in selectors] if isinstance(selectors, list) else []
    )
    if not ways or not all(isinstance(way, str) for way in ways):
        raise ValueError(f"a step of type {step['type']} has no selectors")
    return tuple(
        _SELECTOR_KIND.sub("", way) for way in sorted(ways, key=lambda way: way.startswith(("aria/", "text/")))
    )
