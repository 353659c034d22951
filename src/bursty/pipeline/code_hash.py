"""Digests of code. Snakemake watches a rule's script, but not the library that it calls."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from bursty.pipeline.location import PACKAGE
from bursty.runtime.errors import BurstyError

SOURCES = PACKAGE / "pipeline" / "sources.py"
"""Jobs reach the readers through this. Their input holds a digest of what those read."""

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_LIBRARIES = ("matplotlib", "numba", "numpy", "pandas", "scikit-learn", "scipy")
# A model imports these only when it is asked for a file of text, which no job does.
_MODELS = ("bursty.text.", "bursty.lm.", "bursty.documents.")
_READERS = ("bursty.records.readers", "bursty.lm.ngram.arpa")


def code_hash(files: Iterable[Path]) -> str:
    """A digest of `files` and the package modules they import, blind to comments and layout.

    It covers the libraries' versions too, so that those on record are the ones that were used.
    """
    digests = sorted(_read(file)[0] for file in dependencies(files))
    return hashlib.sha256(repr((digests, library_versions())).encode()).hexdigest()[:16]


def own_code(folder: Path, module: str) -> list[Path]:
    """The files of a user's module, and of those in `folder` that it imports, directly or not.

    Of a folder of installed packages, only the module's own package counts.
    """
    prefix = module.partition(".")[0] if folder.name.endswith("-packages") else None
    found: set[Path] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        file = module_file(name, folder)
        if "." in name:
            pending.append(name.rpartition(".")[0])
        top = name.partition(".")[0]
        if file not in found and file.is_file() and prefix in (None, top) and top != "bursty":
            found.add(file)
            package = name if file.name == "__init__.py" else name.rpartition(".")[0]
            pending += [
                each for node in _statements(_parse(file)) for each in _imports(node, package)
            ]
    return sorted(found or [module_file(module, folder)])


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def dependencies(files: Iterable[Path]) -> set[Path]:
    """`files` and every package module that they import, directly or not."""
    found: set[Path] = set()
    pending = list(files)
    wants_readers = SOURCES in pending
    while pending:
        file = pending.pop()
        if file not in found:
            found.add(file)
            pending.extend(_read(file)[1] if file != SOURCES or wants_readers else ())
    return found


def module_file(module: str, folder: Path = PACKAGE.parent) -> Path:
    """The source of a dotted module, found without importing it."""
    path = folder.joinpath(*module.split("."))
    return package if (package := path / "__init__.py").is_file() else Path(f"{path}.py")


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise BurstyError(f"{file}:{error.lineno}: not valid Python: {error.msg}") from None


@cache
def _read(file: Path) -> tuple[str, tuple[Path, ...]]:
    """The digest of one file, and the package modules that it imports."""
    tree = _parse(file)
    imported = []
    is_model = file.is_relative_to(PACKAGE) and _module_name(file).startswith(_MODELS)
    for node in _statements(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body[0] = ast.Pass()
        for name in _imports(node):
            unused = is_model and node not in tree.body and name.startswith(_READERS)
            if name.partition(".")[0] == "bursty" and not unused:
                imported.append(module_file(name))
    if file.is_relative_to(PACKAGE):
        # Importing a module runs the packages that it lies in.
        imported += [up / "__init__.py" for up in file.parents if up.is_relative_to(PACKAGE)]
    # ast.unparse gives the same text on every Python version; ast.dump does not.
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()
    return digest, tuple(path for path in imported if path.is_file())


def _module_name(file: Path) -> str:
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """`node` and the statements within it, but for those that only a type checker reads."""
    yield node
    if isinstance(node, ast.If) and getattr(node.test, "id", None) == "TYPE_CHECKING":
        return
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _imports(node: ast.AST, package: str = "") -> list[str]:
    """`package` is the one that relative imports start from."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        above = package.rsplit(".", node.level - 1)[0] if node.level else ""
        module = ".".join(filter(None, [above, node.module]))
        # `from a import b` may name the module a.b.
        return [module, *(f"{module}.{alias.name}" for alias in node.names)] if module else []
    return []
