"""Reading a recipe: its tables, its paths, and one-line messages for its faults."""

import os
import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    ValidationInfo,
)

from clir.errors import InputError
from clir.names import is_name, is_url
from clir.plugins import Named
from clir.runtime.files import StrPath
from clir.translate.names import TranslatorName, parse_translator

SUFFIX = ".toml"
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Section(BaseModel):
    """A recipe, or a table in one. A recipe's model declares `kind: Literal["..."]`."""

    model_config = ConfigDict(extra="forbid", frozen=True)


S = TypeVar("S", bound=Section)


def _expand(variable: re.Match[str]) -> str:
    name = variable[1]
    if not os.environ.get(name):
        raise ValueError(f"{name} is not set; point it to the data with: export {name}=FOLDER")
    return str(Path(os.environ[name]).expanduser().absolute())


def _beside(value: str | Path, info: ValidationInfo) -> Path:
    folder = info.context["folder"] if info.context else Path()
    return folder / Path(_VARIABLE.sub(_expand, str(value))).expanduser()


def _locate(value: Any, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path):
        raise ValueError(f"expected a path in quotes, not {value!r}")
    if not value:
        raise ValueError("the path is empty")
    if is_name(value):
        return Path(value)
    path = _beside(value, info)
    if not path.exists():
        raise ValueError(f"no such file or folder: {path}")
    # Short for messages, unless a link makes ".." lead elsewhere.
    short = Path(os.path.normpath(path))
    return short if short.exists() and short.samefile(path) else path


def _locate_index(value: Any, info: ValidationInfo) -> Path | str:
    return value if is_url(value) else _locate(value, info)


def _locate_translator(value: Any, info: ValidationInfo) -> TranslatorName:
    name = parse_translator(value if value and isinstance(value, str) else _locate(value, info))
    return name.relocated(partial(_locate, info=info), partial(_locate_model, info=info))


def _locate_model(name: str, info: ValidationInfo) -> str:
    is_folder = name.startswith((".", "/", "~", "$")) or _beside(name, info).is_dir()
    return str(_locate(name, info)) if is_folder else name


def _method(value: Any) -> Named:
    if not isinstance(value, str | dict):
        raise ValueError(f"expected a name, or a table of name and settings, not {value!r}")
    try:
        return Named.of(value)
    except InputError as error:
        raise ValueError(str(error)) from None


def as_list(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


# An existing file or folder, relative to the recipe, with ${VARIABLES} expanded; or a name.
RecipePath = Annotated[Path, BeforeValidator(_locate)]
RecipePaths = Annotated[list[RecipePath], BeforeValidator(as_list)]
SomePaths = Annotated[RecipePaths, Field(min_length=1)]
# Such a path, or an address.
IndexPath = Annotated[Path | str, PlainValidator(_locate_index)]
# Any name of a translator. The paths in it are such paths.
TranslatorPath = Annotated[TranslatorName, PlainValidator(_locate_translator)]
# A strategy, ranker or learner: its name, or a table of its name and settings.
Method = Annotated[Named, PlainValidator(_method), PlainSerializer(str)]
# A Hugging Face model's name, or its folder.
ModelName = Annotated[str, Field(min_length=1), AfterValidator(_locate_model)]


def is_recipe(path: StrPath) -> bool:
    """Whether the path names a recipe, and not a finished artefact."""
    return Path(path).suffix == SUFFIX and not is_url(path)


def output_folder(recipe: StrPath) -> Path:
    """What the recipe builds: `index/medline.toml` gives `index/medline`."""
    return Path(recipe).with_suffix("")


def refuse_undoing(change: str, recipe: StrPath) -> NoReturn:
    """Stop a recipe whose artefact a command has changed."""
    advice = f"name the folder in place of {recipe}, or delete it"
    raise InputError(
        f"was {change}, and its recipe would undo that; {advice}", output_folder(recipe)
    )


def read_toml(path: StrPath) -> dict[str, Any]:
    if not is_recipe(path):
        raise InputError(f"not a recipe; name a {SUFFIX} file", path)
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(str(error.strerror).lower(), path) from error
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8; save the recipe as UTF-8", path) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}", path) from error


def load_recipe(path: StrPath, model: type[S]) -> S:
    return check_recipe(read_toml(path), model, path)


def check_recipe(table: dict[str, Any], model: type[S], path: StrPath) -> S:
    """Check a table of the recipe at `path`. A fault is reported in one line, with its key."""
    try:
        return model.model_validate(table, context={"folder": Path(path).parent})
    except ValidationError as error:
        # A wrong kind explains every other fault, and a misspelt key explains a missing one.
        fault = min(
            error.errors(), key=lambda e: (e["loc"] != ("kind",), e["type"] != "extra_forbidden")
        )
        raise InputError(_describe(fault, table), path) from error


def _describe(fault: Any, table: dict[str, Any]) -> str:
    match fault["type"]:
        case "extra_forbidden":
            problem = "unknown key"
        case "missing":
            problem = "this key is required"
        case "value_error":
            problem = str(fault["ctx"]["error"])
        case "too_short":
            problem = "too few values"
        case _:
            problem = f"{fault['msg'][0].lower()}{fault['msg'][1:]}, not {fault['input']!r}"
    key = _key(fault["loc"], table, missing=fault["type"] == "missing")
    return f"{key}: {problem}" if key else problem


def _key(location: tuple[int | str, ...], value: Any, *, missing: bool) -> str:
    """The location as the user wrote it, such as `systems[2].name`, counting from 1."""
    key = ""
    for step in location:
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            key, value = f"{key}[{step + 1}]", value[step]
        elif isinstance(value, dict) and step in value:
            key, value = f"{key}.{step}", value[step]
    return (f"{key}.{location[-1]}" if missing else key).lstrip(".")


def filled(value: Any, placeholder: str, text: str) -> Any:
    """Part of a recipe, with the text in place of the placeholder in every key and string."""
    match value:
        case str():
            return value.replace(placeholder, text)
        case list():
            return [filled(each, placeholder, text) for each in value]
        case dict():
            return dict(filled([list(item) for item in value.items()], placeholder, text))
    return value
