"""A user's own policy, from where the command line says that it is."""

import importlib.util
import inspect
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

from salticid.errors import UsageError
from salticid.model.policy import Policy


def load(place: str) -> Policy:
    """`my.py:Mine` or `package.module:Mine`. A file that has only one policy needs no name."""
    where, _, name = (place, "", "") if place.endswith(".py") else place.rpartition(":")
    try:
        module = _module(where)
        found = getattr(module, name, None) if name else _only_policy(module, where)
        if found is None:
            raise UsageError(f"{where} has no {name}. Its policies are: {', '.join(_policies(module)) or 'none'}.")
        if inspect.isclass(found) and issubclass(found, Policy):
            _check_arguments(found, place)
            found = found()
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"{place} cannot be loaded: {describe(error)}") from None
    if not isinstance(found, Policy):
        raise UsageError(f"{place} is neither a subclass of salticid.Policy nor an instance of one.")
    return found


def describe(error: BaseException) -> str:
    """With the last line on its way that is neither ours nor a library's."""
    others = (str(Path(__file__).parents[2]) + os.sep, os.path.dirname(os.__file__), "<")
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(others) and "site-packages" not in frame.filename
    ]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def _module(where: str) -> ModuleType:
    """It is run afresh each time, so that no trial inherits what another left in it."""
    if not where.endswith(".py"):
        sys.path.append(os.getcwd())
        spec = importlib.util.find_spec(where)
    elif (path := Path(where).expanduser()).is_file():
        sys.path.append(str(path.resolve().parent))  # For what it imports from beside itself.
        spec = importlib.util.spec_from_file_location(f"salticid_user_{path.stem}", path)
    else:
        raise UsageError(f"There is no file {where}.")
    if not spec or not spec.loader:
        raise UsageError(f"There is no module {where}. For a file, write {where}.py.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _policies(module: ModuleType) -> list[str]:
    classes = inspect.getmembers(module, inspect.isclass)
    return [name for name, each in classes if issubclass(each, Policy) and each.__module__ == module.__name__]


def _only_policy(module: ModuleType, where: str) -> object:
    if len(names := _policies(module)) != 1:
        raise UsageError(f"Name the policy, as in {where}:CLASS. Its policies are: {', '.join(names) or 'none'}.")
    return getattr(module, names[0])


def _check_arguments(policy: type[Policy], place: str) -> None:
    try:
        inspect.signature(policy).bind()
    except TypeError:
        raise UsageError(f"{place} needs arguments. Make an instance in that file, and give its name.") from None
