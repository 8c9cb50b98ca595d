"""Holds the source to its layers.

    layers.py CHECKOUT "name:path,path:use,use|..."

A file belongs to the layer with the longest path that holds it. The check fails on an include of a
layer that is not in the USES of the including one, on a USES that goes against the flow of data,
and on any circle of layers or of files.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

# The kinds of layer, each with those that it may use besides its own. A kind is the folder below
# harness/ or backends/. The first five are compiled into users' programs, and the rest run in the
# tool. They share only `core`.
DATA = {"core", "base", "isa", "binary", "result", "timing", "trace"}
MEASURING = DATA | {"analysis", "build", "git", "instrument", "runner", "backend"}
MAY_USE = {
    "core": set[str](),
    "probes": {"core"},
    "boards": set[str](),
    "runtime": {"core", "probes", "public"},
    "public": {"core", "probes", "runtime"},
    "base": {"core"},
    **dict.fromkeys(["isa", "binary", "result", "timing", "trace"], DATA),
    **dict.fromkeys(["analysis", "build", "git", "runner"], DATA),
    "backend": DATA | {"runner"},
    "instrument": DATA | {"analysis", "build"},
    "measure": MEASURING,
    "report": DATA | {"analysis"},
    "cli": MEASURING | {"measure", "report"},
}

SOURCES = {".c", ".cpp", ".h", ".hpp", ".S"}

# A macro that names a header is an edge too, as some other file includes it.
INCLUDE = re.compile(r'^\s*#\s*(?:include|define\s+\w+_HEADER)\s*(["<])([^">]+)', re.MULTILINE)


class Layer(NamedTuple):
    paths: list[str]
    uses: list[str]

    @property
    def kind(self) -> str:
        top, below = self.paths[0].split("/")[:2]
        if top == "backends" and below not in {"runner", "probes", "boards"}:
            return "backend"
        return "public" if Path(below).suffix else below


def circle_in(graph: Mapping[str, list[str]]) -> str:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(reversed(error.args[1]))
    return ""


def faults_of_uses(layers: Mapping[str, Layer]) -> Iterator[str]:
    for name, layer in layers.items():
        if layer.kind not in MAY_USE:
            yield f"layer {name} has no place in the flow: add it to tests/layers.py"
            continue
        for used in layer.uses:
            if used not in layers:
                yield f"layer {name} uses {used}, which is not a layer"
            elif layers[used].kind not in MAY_USE[layer.kind] | {layer.kind}:
                yield f"layer {name} uses {used}, against the flow"
    if circle := circle_in({name: layer.uses for name, layer in layers.items()}):
        yield f"these layers use one another in a circle: {circle}"


def includes_of(root: Path, file: str) -> Iterator[str]:
    """The project's own headers that a file includes, as paths from the top of the checkout."""
    for quote, header in INCLUDE.findall((root / file).read_text()):
        beside = os.path.normpath(Path(file).parent / header)
        if quote == '"' and (root / beside).exists():
            yield beside
        elif header.startswith(("harness/", "backends/", "tests/", "bench/")):
            yield header


def faults_of_includes(root: Path, layers: Mapping[str, Layer]) -> Iterator[str]:
    owners = {path: name for name, layer in layers.items() for path in layer.paths}

    def layer_of(file: str) -> str:
        paths = map(str, [file, *Path(file).parents])
        return next((owners[path] for path in paths if path in owners), "")

    files = sorted(str(path.relative_to(root)) for top in ["harness", "backends"]
                   for path in (root / top).rglob("*") if path.suffix in SOURCES)
    if not files:
        yield f"there is no source below {root}"
    graph = {file: list(includes_of(root, file)) for file in files}
    for file, headers in graph.items():
        if not (name := layer_of(file)):
            yield f"{file} is in no layer: call harness_layer() in its folder"
            continue
        for header in headers:
            if not (included := layer_of(header)):
                yield f"{file} includes {header}, which is in no layer"
            elif included != name and included not in layers[name].uses:
                yield f"{file} includes {header}, but {included} is not in the USES of {name}"
    if circle := circle_in(graph):
        yield f"these files include one another in a circle: {circle}"


def main(root: str, table: str) -> str | None:
    layers = {name: Layer(paths.split(","), uses.split(",") if uses else [])
              for name, paths, uses in (entry.split(":") for entry in table.split("|"))}
    return "\n".join([*faults_of_uses(layers), *faults_of_includes(Path(root), layers)]) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
