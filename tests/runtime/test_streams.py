import bz2
import gzip
import lzma
import random
import sys

import pytest

from bursty.runtime import streams
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import open_binary, read_text

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = "café au lait\n\nдва слова 😀\nend"
COMPRESSORS = pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("piece_bytes", [1, 2, 5, 1 << 20])
def test_marks_and_line_ends_change_nothing(write, monkeypatch, line_end, encoding, piece_bytes):
    monkeypatch.setattr(streams, "PIECE_BYTES", piece_bytes)
    path = write("a.txt", ("\ufeff" + TEXT.replace("\n", line_end)).encode(encoding))
    pieces = list(read_text(path, "windows-1251"))
    assert "".join(pieces) == TEXT
    assert all(piece.endswith("\n") for piece in pieces[:-1])


@COMPRESSORS
def test_compression_is_known_by_content(write, pipe, module):
    packed = module.compress(TEXT[:5].encode()) + module.compress(TEXT[5:].encode())
    assert "".join(read_text(write("no-suffix", packed))) == TEXT
    with open_binary(pipe(packed)) as stream:
        assert stream.read() == TEXT.encode()


@COMPRESSORS
def test_cut_off_compressed_data_is_refused(write, module):
    packed = module.compress(random.Random(0).randbytes(5000).hex().encode())
    with pytest.raises(BurstyError, match=r"a\.z: the \w+ data is damaged or cut off"):
        list(read_text(write("a.z", packed[:-20])))


@pytest.mark.parametrize("piece_bytes", [3, 1 << 20])
def test_another_encoding_names_the_line_and_the_option(write, monkeypatch, piece_bytes):
    monkeypatch.setattr(streams, "PIECE_BYTES", piece_bytes)
    path = write("a.txt", "one\r\ntwo\r\n5 € café\r\n".encode("cp1252"))
    with pytest.raises(BurstyError, match=r"a\.txt: line 3 is not valid utf-8.*encoding="):
        list(read_text(path))
    for label in ("cp1252", "latin-1", "Latin_1", "ISO-8859-1"):
        assert "".join(read_text(path, label)) == "one\ntwo\n5 € café\n"


def test_the_encoding_that_failed_is_not_suggested(write):
    with pytest.raises(BurstyError, match=r"not valid windows-1252.*encoding='utf-8'"):
        list(read_text(write("a.txt", "“a”"), "windows-1252"))


def test_utf16_without_a_mark_is_not_read_as_utf8(write):
    path = write("a.txt", "plain words\n".encode("utf-16-le"))
    with pytest.raises(BurstyError, match="encoding='utf-16le'"):
        list(read_text(path))
    assert list(read_text(path, "utf-16le")) == ["plain words\n"]


def test_unknown_encoding_and_missing_file(write, tmp_path):
    with pytest.raises(BurstyError, match="unknown encoding 'klingon'"):
        list(read_text(write("a.txt", "a"), "klingon"))
    with pytest.raises(BurstyError, match=r"absent\.txt: No such file"):
        list(read_text(tmp_path / "absent.txt"))


def test_line_length_limit(write, monkeypatch):
    monkeypatch.setattr(streams, "PIECE_BYTES", 16)
    monkeypatch.setattr(streams, "MAX_LINE_CHARACTERS", 100)
    assert len("".join(read_text(write("a.txt", ("x" * 100 + "\n") * 3)))) == 303
    with pytest.raises(BurstyError, match="line 2 is longer than the limit of 100"):
        list(read_text(write("b.txt", "a\n" + "x" * 101 + "\n")))
