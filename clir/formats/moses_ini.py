"""The syntax of a moses.ini: sections of lines, features with settings, and weights."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clir.errors import InputError
from clir.formats.lines import read_lines
from clir.runtime.files import StrPath

Lines = list[tuple[int, str]]


class FeatureLine(NamedTuple):
    kind: str
    name: str
    settings: dict[str, str]
    line: int


class MosesIni(NamedTuple):
    path: Path
    sections: dict[str, Lines]
    features: list[FeatureLine]
    weights: dict[str, list[float]]

    def file_of(self, feature: FeatureLine) -> Path:
        """Tries the path from the ini's folder, then as Moses would, then the bare file name."""
        if "path" not in feature.settings:
            raise InputError(f"{feature.name} has no path=", self.path, feature.line)
        named = feature.settings["path"]
        for place in (self.path.parent / named, Path(named), self.path.parent / Path(named).name):
            for file in (place, Path(f"{place}.gz")):
                if file.is_file():
                    return file
        raise InputError(f"no such file: {named}", self.path, feature.line)

    def files(self) -> list[Path]:
        return [self.file_of(feature) for feature in self.features if "path" in feature.settings]


def is_moses_ini(path: StrPath) -> bool:
    """Whether the first line that is no comment opens a section."""
    lines = (line.strip() for _, line in read_lines(path))
    return next((line for line in lines if line and line[0] != "#"), "").startswith("[")


def read_ini(path: StrPath) -> MosesIni:
    sections: dict[str, Lines] = {}
    lines: Lines = []
    for number, line in read_lines(path):
        line = line.partition("#")[0].strip()
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[] "), [])
        elif line:
            lines.append((number, line))
    if "feature" not in sections:
        raise InputError("has no [feature] section, which Moses has used since version 2", path)
    features = _features(sections["feature"], path)
    return MosesIni(Path(path), sections, features, _weights(sections.get("weight", []), path))


def weight_lines(weights: Mapping[str, Sequence[float]]) -> list[str]:
    lines = (f"{name}= {' '.join(map(str, values))}" for name, values in weights.items())
    return ["[weight]", *lines]


def _features(lines: Lines, path: StrPath) -> list[FeatureLine]:
    features: dict[str, FeatureLine] = {}
    unnamed: Counter[str] = Counter()
    for number, line in lines:
        kind, *items = line.split()
        if not all("=" in item for item in items):
            raise InputError("expected a feature type, then key=value settings", path, number)
        settings = dict(item.split("=", 1) for item in items)
        name = settings.get("name", f"{kind}{unnamed[kind]}")
        unnamed[kind] += "name" not in settings
        if name in features:
            raise InputError(f"a second feature is named {name}", path, number)
        features[name] = FeatureLine(kind, name, settings, number)
    return list(features.values())


def _weights(lines: Lines, path: StrPath) -> dict[str, list[float]]:
    weights = {}
    for number, line in lines:
        name, _, values = line.partition("=")
        try:
            numbers = [float(value) for value in values.split()]
        except ValueError:
            numbers = []
        if not numbers or not math.isfinite(sum(numbers)):
            raise InputError("expected weights such as 'LM0= 0.5'", path, number)
        weights[name.strip()] = numbers
    return weights
