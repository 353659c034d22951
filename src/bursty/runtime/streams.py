"""Files and standard input as bytes, and bytes as lines of text."""

import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, Any

import webencodings

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike

MAX_LINE_CHARACTERS = 250_000_000
PIECE_BYTES = 1 << 21
HEAD_BYTES = 512
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

_COMPRESSION = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else printable(path)


def printable(path: PathLike) -> str:
    """A name that can be printed and saved, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """The content of a file, or of standard input for "-", decompressed."""
    with open_stored(path) as stream:
        yield decompressed(stream, display_name(path))[1]


@contextmanager
def open_stored(path: PathLike) -> Iterator[IO[bytes]]:
    """The bytes of a file as they are stored, or of standard input for "-"."""
    if path == "-" and sys.stdin is None:
        raise BurstyError("standard input is closed; give a file")
    try:
        opened = nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise BurstyError(f"{path}: {error.strerror}; check the name") from None
    with opened as stream:
        yield stream


def read_text(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """The text of a file in pieces of whole lines, with LF as the only line end."""
    with open_binary(path) as stream:
        yield from decode_lines(stream, display_name(path), encoding)


def decompressed(stream: IO[bytes], name: str) -> tuple[bytes, IO[bytes]]:
    """The first bytes of the content, and all of it. Compression is known by its signature."""
    head, stream = _peek(stream)
    found = _COMPRESSION.match(head)
    if not found:
        return head, stream
    return _peek(io.BufferedReader(_Decompressor(stream, name, str(found.lastgroup))))


def archive_kind(head: bytes) -> str | None:
    """`zip` or `tar`, if the first bytes of a file's content show it."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257] else None


def _peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    head = stream.read(HEAD_BYTES)
    if stream.seekable():
        stream.seek(-len(head), os.SEEK_CUR)
        return head, stream
    return head, io.BufferedReader(_Rewound(head, stream))


class _Rewound(io.RawIOBase):
    """A pipe, with the bytes already taken from it put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest: Any = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto(buffer))


class _Decompressor(io.RawIOBase):
    """Decompresses, and reports damage in the same way for every format."""

    def __init__(self, stream: IO[bytes], name: str, kind: str) -> None:
        import bz2
        import gzip
        import lzma

        self._name, self._kind, self._position = name, kind, 0
        self._damage: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, lzma.LZMAError)
        self._content: Any
        if kind == "zstd":
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                # Unlike `zstandard`, this notices a file that is cut off.
                from backports import zstd
            self._damage += (zstd.ZstdError,)
            self._content = zstd.open(stream)
        elif kind == "gzip":
            self._content = gzip.open(stream)  # noqa: SIM115
        else:
            self._content = bz2.open(stream) if kind == "bzip2" else lzma.open(stream)  # noqa: SIM115

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = int(self._content.readinto1(buffer))
        except self._damage as error:
            raise BurstyError(
                f"{self._name}: the {self._kind} data is damaged or cut off after "
                f"{self._position} unpacked bytes ({error}); copy or download it again"
            ) from None
        self._position += size
        return size


def decode_lines(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    """Decode `stream` into pieces of whole lines. A byte-order mark overrides `encoding`."""
    decoder = webencodings.IncrementalDecoder(find_encoding(encoding), errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    unfinished_size = 0
    line = 1
    block = stream.read(PIECE_BYTES)
    while block:
        following = stream.read(PIECE_BYTES)
        try:
            text = decoder.decode(block, not following)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(decoder.encoding.codec_info.name, "replace")
            raise BurstyError(
                f"{name}: line {line + newlines.decode(before, True).count(chr(10))} is not valid "
                f"{decoder.encoding.name} (byte 0x{error.object[error.start]:02x}); if this is "
                "text, name its encoding, as in --encoding windows-1252"
            ) from None
        if "\r" in text or newlines.getstate()[1] & 1:  # The second: a CR is held back.
            text = newlines.decode(text, not following)
        # UTF-16 without its mark is often valid UTF-8, and would be read as nonsense.
        if line == 1 and 16 * text.count("\0", 0, HEAD_BYTES) > min(len(text), HEAD_BYTES):
            raise BurstyError(
                f"{name}: is full of NUL characters, so it is not {decoder.encoding.name} "
                "text; for UTF-16 with no byte-order mark, give --encoding utf-16le"
            )
        first_end = text.find("\n")
        if unfinished_size + (len(text) if first_end < 0 else first_end) > MAX_LINE_CHARACTERS:
            raise BurstyError(
                f"{name}: line {line} is longer than the limit of {MAX_LINE_CHARACTERS:,} "
                "characters; break it into sentences, one to a line"
            )
        end = text.rfind("\n") + 1 if following else len(text)
        if end or not following:
            if piece := "".join([*unfinished, text[:end]]):
                yield _without_inner_marks(piece)
            unfinished, unfinished_size = [], 0
        if following:
            unfinished.append(text[end:])
            unfinished_size += len(text) - end
            line += text.count("\n")
        block = following


def _without_inner_marks(lines: str) -> str:
    """Files joined by `cat` keep their byte-order marks, each at the start of a line."""
    if "\ufeff" not in lines:
        return lines
    return lines.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def find_encoding(encoding: str) -> Any:
    # The web's labels lack the spellings that Python users know best.
    spellings = {"latin-1": "latin1", "utf-8-sig": "utf-8", "utf-16-le": "utf-16le"}
    label = encoding.lower().replace("_", "-")
    found = webencodings.lookup(spellings.get(label, label)) or webencodings.lookup(encoding)
    if found is None or found.name == "replacement":
        raise BurstyError(
            f"unknown encoding {encoding!r}; give a name from the WHATWG Encoding Standard, such "
            "as utf-8, utf-16le, windows-1252, windows-1251, macintosh, shift_jis or gb18030"
        )
    return found


def unix_lines(text: str) -> str:
    """`text` with LF for every CRLF and CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
