"""The workflow's settings: defaults, overridden by the user's, checked against the schema."""

import copy
import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

import jsonschema
import yaml

from bursty.documents.classifiers.registry import CLASSIFIER_NAMES
from bursty.runtime.errors import BurstyError
from bursty.studies.lm_kinds import KIND_OF, KINDS
from bursty.studies.rows import BASELINES, SIZE

Config: TypeAlias = dict[str, Any]


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def read_settings(path: Path) -> Config:
    """A user's config file."""
    try:
        content = path.read_bytes()  # once, since it may be a pipe
        settings = yaml.safe_load(content)
        refuse_repeated_keys(content, path)
    except yaml.YAMLError as error:
        raise BurstyError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise BurstyError(f"{path}: holds no settings; write lines such as `seed: 1`")
    return settings


def typed_settings(entries: list[str]) -> Config:
    """From `key=value` in YAML, as Snakemake's `--config` takes them."""
    settings: Config = {}
    for entry in entries:
        key, equals, value = entry.partition("=")
        try:
            # Text, as in Snakemake: the schema gives each value its type.
            parsed = yaml.load(value, yaml.BaseLoader)
        except yaml.YAMLError:
            parsed = None
        if not equals or parsed is None:
            raise BurstyError(f"config: write '{entry}' as key=value, with the value in YAML")
        settings = merged(settings, {key: parsed})
    return settings


def refuse_repeated_keys(content: bytes, path: Path) -> None:
    """Parsers of YAML and JSON keep the last of two equal keys, and say nothing."""
    # JSON may be indented with tabs, which YAML forbids.
    pending, visited = [yaml.compose(content.replace(b"\t", b" "), yaml.SafeLoader)], set()
    while pending:
        node = pending.pop()
        if not isinstance(node, yaml.CollectionNode) or node in visited:
            continue
        visited.add(node)
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
            continue
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise BurstyError(
                    f"{path}:{line}: the key '{name}' is already on line {lines[name]}; "
                    "join the two"
                )
            lines[name] = line
            pending.append(value)


def load_config(root: Path, given: Mapping[str, Any]) -> Config:
    """The config.yaml in `root`, with `given` laid over it.

    This stands in for the `configfile` directive, which a workflow used as a module skips.
    """
    config = _validated(root, given)
    _check_names("run_on", config["run_on"], config["corpora"])
    for name in config["burstiness"]["words"]:
        _check_names(f"burstiness.words.{name}", [name], config["corpora"])
    for section, key, ours in (
        ("classification", "models", (*CLASSIFIER_NAMES, *BASELINES)),
        ("language_models", "methods", tuple(KIND_OF)),
    ):
        _name_rows(config[section], section, key, ours)
        _check_sweeps(config, given, section, key, ours)
    known = [*CLASSIFIER_NAMES, *BASELINES, *config["classification"]["rows"]]
    own = [entry.get("protocol", {}) for entry in config["corpora"].values()]
    for protocol in config["protocols"]["classification"], *own:
        _check_names("without", protocol.get("without", []), known)
    lms = config["language_models"]
    models = (lms["rows"].get(name, {"model": name}).get("model") for name in lms["methods"])
    if set(models).isdisjoint(KINDS["ngram"].methods):
        raise BurstyError(
            "config: language_models.methods: name a smoothing method to compare the others with"
        )
    _provide_baselines(config, given, "classification", "models")
    _provide_baselines(config, given, "language_models", "methods")
    return config


def _validated(root: Path, given: Mapping[str, Any]) -> Config:
    schema = read_yaml(root / "workflow" / "schemas" / "config.schema.yaml")
    config: Config = _typed(merged(read_yaml(root / "config.yaml"), given), schema)
    error = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(config)
    )
    if error is not None:
        raise BurstyError(_explained(error))
    return config


def read_sections(root: Path, path: Path | None) -> Config:
    """What a config file, if there is one, says about a finished run."""
    given = read_settings(path) if path else {}
    # The file may add to a corpus that only `compare` defines.
    given.pop("corpora", None)
    _validated(root, given)
    return given


def checked_section(root: Path, given: Mapping[str, Any], section: str) -> Any:
    """One section of `given`, over its defaults."""
    return _validated(root, {section: given[section]} if section in given else {})[section]


def _name_rows(study: Config, section: str, key: str, ours: Sequence[str]) -> None:
    """Leave only names in the lists of models. What else they held becomes an entry of `rows`."""
    rows = study["rows"]

    def named(entry: str) -> str:
        name, _, model = entry.rpartition("=")
        if model.endswith(".py"):
            raise BurstyError(f"config: {section}: name the function too: write {model}:make")
        if not name and (entry in rows or not is_outside(model, section)):
            return entry
        name = name or (
            model.rpartition(":")[2] if ":" in model else Path(model).name.split(".")[0]
        )
        if rows.setdefault(name, {"model": model}).get("model") != model or name in ours:
            raise BurstyError(
                f"config: {section}: two rows would be called '{name}'; "
                f"give one a name of its own, as in NAME={model}"
            )
        return name

    for listed in (key, "baselines"):
        study[listed] = list(dict.fromkeys(map(named, study[listed])))
    for sweep in study["sweeps"]:
        if "model" in sweep:
            models = [sweep["model"]] if isinstance(sweep["model"], str) else sweep["model"]
            sweep["model"] = list(map(named, models))
    for name, row in rows.items():
        place = f"{section}.rows.{name}"
        if name in ours or not re.fullmatch(r"\w[\w .+-]*", name):
            raise BurstyError(
                f"config: {place}: choose another name: letters, digits, spaces and . + - _, "
                "and not that of one of bursty's models"
            )
        outside = "predictions" if section == "classification" else "scores"
        if ("model" in row) == (outside in row):
            raise BurstyError(f"config: {place}: give either `model` or `{outside}`")
        if "parameters" in row and is_from_file(row, section):
            raise BurstyError(f"config: {place}: a row that is read from a file has no parameters")
        if "model" in row and not is_outside(row["model"], section):
            _check_names(f"{place}.model", [row["model"]], ours)
        if "parameters" in row:
            row["parameters"] = _literal(row["parameters"])
    for listed in (key, "baselines"):
        _check_names(f"{section}.{listed}", study[listed], [*ours, *rows])
    study[key] = list(dict.fromkeys([*study[key], *rows]))


def is_outside(model: str, section: str) -> bool:
    """Whether `model` names a user's factory or ARPA file. None of our names has these marks."""
    return any(mark in model for mark in (":" if section == "classification" else "./"))


def is_from_file(row: Mapping[str, Any], section: str) -> bool:
    """Whether a row's model was fitted elsewhere."""
    return "model" not in row or (section != "classification" and is_outside(row["model"], section))


def _check_sweeps(
    config: Config, given: Mapping[str, Any], section: str, key: str, ours: Sequence[str]
) -> None:
    study, place = config[section], f"{section}.sweeps"
    for entry in (*study["rows"].values(), *study["sweeps"]):
        _check_names(f"{section}: corpora", entry.get("corpora", []), config["corpora"])
    from_files = [name for name, row in study["rows"].items() if is_from_file(row, section)]
    for sweep in study["sweeps"]:
        sweep["values"] = values = _literal(sweep["values"])
        if sweep["parameter"] == SIZE:
            if not all(type(value) in (int, float) and 0 < value <= 1 for value in values):
                raise BurstyError(
                    f"config: {place}: a size is a share of the training data, above 0 and up to "
                    f"1, not {values}"
                )
        elif "model" not in sweep:
            raise BurstyError(f"config: {place}: say which model has '{sweep['parameter']}'")
        if "sweeps" not in given.get(section, {}):
            # The default curve brings in no model that the user has left out.
            sweep["model"] = [name for name in sweep["model"] if name in study[key]]
        _check_names(f"{place}.model", sweep.get("model", []), [*ours, *study["rows"]])
        if fixed := [name for name in sweep.get("model", []) if name in from_files]:
            raise BurstyError(
                f"config: {place}: {fixed[0]} comes from a file, so cannot be refitted"
            )


def _literal(value: Any) -> Any:
    """A parameter has no schema, so `1e-3` and `None` are read as a programmer means them."""
    if isinstance(value, Mapping):
        return {key: _literal(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_literal, value))
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        return json.loads({"None": "null", "True": "true", "False": "false"}.get(value, value))
    return value


def _provide_baselines(config: Config, given: Mapping[str, Any], section: str, key: str) -> None:
    """A baseline that the user names is fitted. With no default one, the first method is it."""
    study = config[section]
    if "baselines" in given.get(section, {}):
        if "adaptive" in study["baselines"] and not config["adaptive"]["enabled"]:
            raise BurstyError(
                "config: language_models.baselines names adaptive, but adaptive.enabled is false"
            )
        study[key] = list(dict.fromkeys([*study[key], *study["baselines"]]))
    elif set(study["baselines"]).isdisjoint(study[key]):
        # The perplexity of mle is infinite, and adaptive is fitted at one order only.
        study["baselines"] = [name for name in study[key] if name not in ("mle", "adaptive")][:1]


def lm_methods(config: Config) -> list[str]:
    """The language models to compare. `adaptive.enabled` alone decides on that one."""
    listed = [name for name in config["language_models"]["methods"] if name != "adaptive"]
    return [*listed, "adaptive"] if config["adaptive"]["enabled"] else listed


def protocol_of(config: Config, corpus: str) -> Config:
    """The settings of a corpus's task, with the corpus's own laid over them."""
    entry = config["corpora"][corpus]
    defaults = config["protocols"].get(entry["task"], {})
    own = entry.get("protocol", {})
    for key in own:
        if key not in defaults:
            raise BurstyError(
                f"config: corpora.{corpus}.protocol.{key} is no setting of the task "
                f"'{entry['task']}'" + _suggestion(key, list(defaults))
            )
    if own.get("folds") and "test" in entry:
        raise BurstyError(f"config: corpora.{corpus}: give either `test` or `folds`")
    # A corpus's own way of splitting wins over the general one.
    return {**defaults, **({"folds": None} if "splits" in own else {}), **own}


def read_claims(root: Path, config: Config) -> list[Config]:
    """The user's claims, then ours about the corpora of the run."""
    ours = claims_by_corpus(read_yaml(root / "workflow" / "claims.yaml"))
    ours = [claim for claim in ours if claim["corpus"] in config["run_on"]]
    return [*claims_by_corpus(config["claims"]), *ours]


def claims_by_corpus(entries: list[Config]) -> list[Config]:
    """An entry that lists several corpora is one claim for each."""
    claims = []
    for entry in entries:
        corpora = entry.get("corpus", "")
        for corpus in [corpora] if isinstance(corpora, str) else corpora:
            text = entry["claim"].replace("{corpus}", corpus)
            claims.append(entry | {"corpus": corpus, "claim": text})
    return claims


def in_order(value: Any) -> Any:
    """`value` with every dict sorted, since Snakemake takes a reordered one for a change."""
    if isinstance(value, Mapping):
        return {key: in_order(value[key]) for key in sorted(value)}
    return [in_order(item) for item in value] if isinstance(value, list) else value


def merged(defaults: Any, given: Any) -> Any:
    """Dicts merge and everything else is replaced, as with `--configfile`."""
    if not (isinstance(defaults, Mapping) and isinstance(given, Mapping)):
        return copy.deepcopy(given)
    return {**defaults, **{key: merged(defaults.get(key), given[key]) for key in given}}


def _typed(value: Any, schema: Any) -> Any:
    """Nested `--config` values, and `1e-3` in YAML, arrive as strings: give them their types."""
    if not isinstance(schema, Mapping):
        return value
    if isinstance(value, Mapping):
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {str(key): _typed(item, known.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items")) for item in value]
    wanted = schema.get("type", [])
    if not isinstance(value, str):
        return value
    if "boolean" in wanted and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if "null" in wanted and value == "null":
        return None
    # Where text is allowed too, `007` may be meant as text: a column's name, say.
    if "string" in wanted and "pattern" not in schema:
        return value
    for kind, parse in (("integer", int), ("number", float)):
        if kind in wanted:
            try:
                return parse(value)
            except ValueError:
                continue
    return value


def _check_names(key: str, names: list[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BurstyError(_unknown_name(key, name, list(known)))


def _unknown_name(key: str, name: str, known: list[str]) -> str:
    return f"config: {key}: unknown name '{name}'{_suggestion(name, known)}"


def _explained(error: Any) -> str:
    place = [str(part) for part in error.absolute_path if not isinstance(part, int)]
    if error.validator == "additionalProperties":
        known = list(error.schema.get("properties", {}))
        key = next(key for key in error.instance if key not in known)
        return f"config: unknown key '{'.'.join([*place, key])}'" + _suggestion(key, known)
    if error.validator == "enum":
        return _unknown_name(".".join(place), str(error.instance), error.validator_value)
    return f"config: {'.'.join(place)}: {error.message}"


def _suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, n=1)
    return f"; did you mean '{close[0]}'?" if close else f"; choose from {', '.join(known)}"
