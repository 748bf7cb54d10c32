"""The heavy parts, which are installed only on request."""

import importlib.util
from typing import NamedTuple

from salticid.errors import Error


class Extra(NamedTuple):
    use: str
    modules: tuple[str, ...]


EXTRAS = {
    "browser": Extra("downloading Chromium, where there is none", ("playwright",)),
    "embeddings": Extra("--model", ("onnxruntime", "tokenizers", "huggingface_hub")),
    "cluster": Extra("--cluster and S3", ("ray", "boto3")),
    "parquet": Extra("exports to Parquet", ("pyarrow",)),
    "mcp": Extra("the mcp command", ("mcp",)),
}


def is_installed(name: str) -> bool:
    return all(map(importlib.util.find_spec, EXTRAS[name].modules))


def install_command(name: str) -> str:
    return f"pip install 'salticid[{name}]'"


def require(name: str, what: str, error: type[Error] = Error) -> None:
    if not is_installed(name):
        raise error(f"{what} needs the extra `{name}`: {install_command(name)}")
