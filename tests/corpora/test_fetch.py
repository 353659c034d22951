import gzip
import hashlib
import os
import socket
import time
from collections import Counter
from email.utils import formatdate
from pathlib import Path

import pytest
import yaml

from bursty.corpora import transfer
from bursty.corpora.catalogue import Corpus
from bursty.corpora.fetch import DigestMismatch, Downloads, Unreachable
from bursty.corpora.loaders import load
from bursty.runtime.errors import BurstyError
from tests.archives import industry_sector_files, tar_of, zip_of
from tests.corpora.server import Answer, loopback_server

CATALOGUE = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_bytes())["corpora"]
POSTS = {"alt.a/1": b"From: x\n\ncaf\xe9\n\nmore\n", "alt.b/2": b"Subject: y\n\n\x85 body\n"}
ARCHIVE = tar_of({f"news/{name}": content for name, content in POSTS.items()})


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def digest_of(files):
    return sha256("".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode())


def news(url):
    return Corpus.from_entry(
        "news", {"loader": "newsgroups", "url": url, "sha256": digest_of(POSTS)}
    )


def documents_of(downloads, corpus, **options):
    downloads.fetch(corpus)
    return list(load(corpus, downloads.paths(corpus), **options))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(transfer, "PAUSE_SECONDS", 0)
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    with loopback_server() as running:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
        monkeypatch.setenv("PIP_INDEX_URL", running.serve("/simple/", b""))
        yield running


@pytest.fixture
def downloads(tmp_path):
    return Downloads(tmp_path / "downloads")


def test_a_download_is_retried_verified_and_kept(server, downloads):
    cut_off = Answer(ARCHIVE[:50], missing_bytes=9)
    corpus = news(server.serve("/news.tgz", Answer(status=503), cut_off, ARCHIVE))
    assert not downloads.has(corpus)
    assert not downloads.required(corpus)
    documents = documents_of(downloads, corpus)
    assert [(d.label, d.text) for d in documents] == [
        ("alt.a", "café\n\nmore\n"),
        ("alt.b", "\x85 body\n"),
    ]
    downloads.fetch(corpus)
    assert len(server.requests) == 3
    assert downloads.provenance(corpus) == {"digest": digest_of(POSTS), "source": corpus.url[0]}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(status=404), "HTTP status 404"),
        (Answer(b"<!DOCTYPE html><p>Log in"), "a web page came in place of news.tgz"),
        (Answer(ARCHIVE[:50], missing_bytes=9), "broke off"),
        (Answer(silent=True), "did not answer in time"),
    ],
)
def test_unreachable_leaves_nothing_and_is_tried_again(
    server, downloads, monkeypatch, answer, reason
):
    corpus = news(server.serve("/news.tgz", answer))
    with monkeypatch.context() as patch, pytest.raises(Unreachable) as failure:
        patch.setattr(transfer, "READ_SECONDS", 0.2 if answer.silent else 30)
        downloads.fetch(corpus)
    assert reason in failure.value.reason
    assert "put news.tgz" in failure.value.remedy
    assert not downloads.folder.exists()
    server.serve("/news.tgz", ARCHIVE)
    assert len(documents_of(downloads, corpus)) == 2


@pytest.mark.parametrize(
    "stalled", [Answer(silent=True), Answer(ARCHIVE[:50], missing_bytes=9, stalls=True)]
)
def test_a_stalled_transfer_is_retried(server, downloads, monkeypatch, stalled):
    monkeypatch.setattr(transfer, "READ_SECONDS", 0.5)
    assert len(documents_of(downloads, news(server.serve("/news.tgz", stalled, ARCHIVE)))) == 2


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (429, 3), (500, 3)])
def test_only_what_may_pass_is_retried(server, downloads, status, tries):
    with pytest.raises(Unreachable, match=f"HTTP status {status}"):
        downloads.fetch(news(server.serve("/news.tgz", Answer(status=status))))
    assert len(server.requests) == tries


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [(429, "7", 7), (503, "86400", 60), (503, formatdate(2**32, usegmt=True), 60), (503, "?", 0)],
)
def test_retry_after_is_honoured_up_to_a_cap(
    server, downloads, monkeypatch, status, header, seconds
):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    busy = Answer(status=status, headers=[("Retry-After", header)])
    assert len(documents_of(downloads, news(server.serve("/news.tgz", busy, ARCHIVE)))) == 2
    assert pauses == [seconds]


PACKED = gzip.compress(b"one line\n")
AS_GZIP = [("Content-Encoding", "gzip")]


@pytest.mark.parametrize(
    ("name", "content", "sent"),
    [
        ("a.txt.gz", PACKED, PACKED),
        ("a.txt.gz", PACKED, gzip.compress(PACKED)),
        ("a.txt", b"one line\n", PACKED),
    ],
    ids=["only-labelled", "compressed-again", "compressed-by-the-host"],
)
def test_content_encoding_leaves_the_file_as_it_is(server, downloads, name, content, sent):
    url = server.serve(f"/{name}", Answer(sent, headers=AS_GZIP))
    corpus = Corpus.from_entry("mine", {"url": url, "sha256": sha256(content)})
    downloads.fetch(corpus)
    assert downloads.paths(corpus)[0].read_bytes() == content


@pytest.mark.parametrize("sent", [ARCHIVE, gzip.compress(ARCHIVE)], ids=["once", "twice"])
def test_a_published_archive_with_content_encoding(server, downloads, sent):
    corpus = news(server.serve("/news.tgz", Answer(sent, headers=AS_GZIP)))
    assert len(documents_of(downloads, corpus)) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tar_of({**POSTS, "alt.a/1": b"altered"}), "digest mismatch"),
        (tar_of({"alt.a/1": POSTS["alt.a/1"]}), "digest mismatch"),
        (ARCHIVE[:-30], "damaged or cut off"),
        (tar_of({**POSTS, "../outside": b""}), "points outside"),
    ],
    ids=["altered", "incomplete", "cut-off", "outside"],
)
def test_a_bad_copy_is_an_error_from_host_and_mirror(server, write, tmp_path, content, message):
    corpus = news(server.serve("/news.tgz", content))
    for mirror in (None, write("mirror/news.tgz", content).parent):
        downloads = Downloads(tmp_path / "downloads", mirror)
        with pytest.raises(BurstyError, match=message) as failure:
            downloads.fetch(corpus)
        assert not isinstance(failure.value, Unreachable)
        assert not downloads.folder.exists()


def test_the_mirror_comes_first_and_offline_asks_no_host(server, write, tmp_path):
    corpus = news(server.serve("/news.tgz", ARCHIVE))
    with pytest.raises(Unreachable, match="offline is set"):
        Downloads(tmp_path / "downloads", offline=True).fetch(corpus)
    repacked = write("mirror/news.tgz", zip_of(POSTS))
    downloads = Downloads(tmp_path / "downloads", repacked.parent)
    assert downloads.required(corpus)
    assert len(documents_of(downloads, corpus)) == 2
    assert not server.requests
    with pytest.raises(BurstyError, match="no such folder"):
        Downloads(tmp_path, tmp_path / "misspelt")


def test_a_host_that_is_down_is_tried_once(server, downloads, monkeypatch):
    tried = []
    download = transfer.download
    monkeypatch.setattr(transfer, "download", lambda *a: tried.append(a) or download(*a))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("a.tgz", "b.tgz"):
            with pytest.raises(Unreachable, match="could not be reached"):
                downloads.fetch(news(f"http://127.0.0.1:{deaf.getsockname()[1]}/{name}"))
    assert len(tried) == 1


def test_a_second_address_stands_in_for_the_first(server, downloads):
    urls = [server.serve("/a/news.tgz", Answer(status=403)), server.serve("/b/news.tgz", ARCHIVE)]
    assert len(documents_of(downloads, news(urls))) == 2


TREEBANK = {f"ptb.{split}.txt": f" {split} n't \n".encode() for split in ("train", "valid", "test")}
TABLES = {
    f"r8-{split}.tab": f"a\nb\nc\n\nearn\t{split} up\n".encode() for split in ("train", "test")
}
WHEEL = zip_of(
    {
        "treebank/__init__.py": "raise SystemExit\npenn['train'] = ''' train n't \n\n'''\n"
        "penn['valid'] = ''' valid n't \n'''\npenn['test'] = ''' test n't \n'''\n",
        **{f"data/{name}": content for name, content in TABLES.items()},
        "data/r52-train.tab": b"another corpus",
        "sample-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n",
        "sample-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
    }
)
WHEEL_NAME = "sample-1.0-py3-none-any.whl"
IN_WHEEL = {"wheel": {"requirement": "sample==1.0", "sha256": sha256(WHEEL)}}
R8 = Corpus.from_entry(
    "r8", {"loader": "cardoso", "inside": "r8-", "sha256": digest_of(TABLES), **IN_WHEEL}
)


def test_hosts_then_the_package_index_give_the_same_corpus(server, downloads, tmp_path):
    urls = [server.serve(f"/{name}", content) for name, content in TREEBANK.items()]
    entry = {"loader": "treebank", "url": urls, "sha256": digest_of(TREEBANK), **IN_WHEEL}
    ptb = Corpus.from_entry("ptb", entry)
    from_hosts = documents_of(Downloads(tmp_path / "other"), ptb)
    assert [(d.split, d.text) for d in from_hosts] == [
        (s, f" {s} n't \n") for s in ("train", "valid", "test")
    ]

    server.serve("/ptb.test.txt", Answer(status=404))
    server.serve("/simple/sample/", f'<a href="/{WHEEL_NAME}">{WHEEL_NAME}</a>'.encode())
    server.serve(f"/{WHEEL_NAME}", WHEEL)
    assert downloads.required(ptb)
    assert documents_of(downloads, ptb) == from_hosts
    assert [(d.split, d.label, d.text) for d in documents_of(downloads, R8)] == [
        ("train", "earn", "train up"),
        ("test", "earn", "test up"),
    ]
    assert server.requests.count(f"/{WHEEL_NAME}") == 1


def test_a_wheel_that_is_absent_or_altered(server, downloads, write):
    for _ in range(2):
        with pytest.raises(Unreachable, match=r"pip could not download sample==1\.0"):
            downloads.fetch(R8)
    assert server.requests == ["/simple/sample/"]
    mirror = write(f"mirror/{WHEEL_NAME}", WHEEL + b" ").parent
    with pytest.raises(DigestMismatch):
        Downloads(downloads.folder, mirror).fetch(R8)


def test_industry_sector_in_its_true_shape(server, downloads):
    files = industry_sector_files()
    url = server.serve("/sector.tar.gz", zip_of(dict(list(files.items())[:50])), tar_of(files))
    corpus = Corpus.from_entry("industry-sector", {**CATALOGUE["industry-sector"], "url": url})
    with pytest.raises(Unreachable, match="2 classes and 49 documents, where about 104 classes"):
        downloads.fetch(corpus)
    documents = documents_of(downloads, corpus)
    sizes = Counter(document.label for document in documents)
    assert (len(sizes), sizes.total(), sizes["trade.0"], sizes["trade.1"]) == (104, 9570, 27, 105)
    assert documents[0].text == "<html><b>café</b> aaa aaa page 0</html>\n"
    pages = {"/".join(path.split("/")[-2:]): page for path, page in list(files.items())[1:]}
    assert downloads.provenance(corpus)["digest"] == digest_of(pages)


@pytest.mark.parametrize(("classes", "pages"), [(104, 9555), (105, 9619)])
def test_other_editions_of_industry_sector_pass_with_their_shape(server, downloads, classes, pages):
    files = {f"sector/trade{k % classes}.industry/page{k}": b"text" for k in range(pages)}
    url = server.serve("/sector.tar.gz", zip_of(files))
    corpus = Corpus.from_entry("industry-sector", {**CATALOGUE["industry-sector"], "url": url})
    downloads.fetch(corpus)
    assert downloads.provenance(corpus)["shape"] == {"classes": classes, "documents": pages}


def test_brown_loses_its_tags_and_splits_by_document(server, downloads):
    files = {f"ca{k:02}": b"\n\tThe/at 1/2/cd ./.\n\n\tYes/rb\n" for k in range(1, 21)}
    packed = zip_of({"brown/README": b"x", **{f"brown/{k}": v for k, v in files.items()}})
    entry = {
        "loader": "brown",
        "url": server.serve("/brown.zip", packed),
        "sha256": digest_of(files),
    }
    documents = documents_of(downloads, Corpus.from_entry("brown", entry))
    assert {document.text for document in documents} == {"the 1/2 .\nyes\n"}
    assert [document.split for document in documents] == (["train"] * 8 + ["valid", "test"]) * 2


def test_a_users_corpus_by_address(server, downloads):
    table = "Art;Satz\nx;café\n".encode("cp1252")
    entry = {"url": server.serve("/my%20data.csv?v=1", table), "sha256": sha256(table).upper()}
    entry |= {"encoding": "cp1252", "text_column": "Satz", "label_column": 1}
    corpus = Corpus.from_entry("mine", entry)
    assert documents_of(downloads, corpus, labelled=True)[0][:2] == ("café", "x")
    with pytest.raises(DigestMismatch):
        downloads.fetch(Corpus.from_entry("mine", {**entry, "sha256": "0" * 64}))


def test_a_users_corpus_by_path(downloads, write):
    entry = {"path": write("train/a/1.txt", "one").parents[1], "test": write("test.txt", "two")}
    corpus = Corpus.from_entry("mine", entry)
    assert [(d.split, d.text) for d in documents_of(downloads, corpus)] == [
        ("train", "one"),
        ("test", "two"),
    ]
    digests = {downloads.provenance(corpus)["digest"]}
    write("train/a/1.txt", "edited")
    digests.add(downloads.provenance(corpus)["digest"])
    (entry["path"] / "a").rename(entry["path"] / "b")
    digests.add(downloads.provenance(corpus)["digest"])
    assert len(digests) == 3
    entry["test"].unlink()
    with pytest.raises(BurstyError, match=r"test\.txt does not exist"):
        downloads.fetch(corpus)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "give either `path`"),
        ({"pth": "a"}, "unknown key 'pth'"),
        ({"url": "http://127.0.0.1/a"}, "needs its `sha256`"),
        ({"url": "http://127.0.0.1/a", "sha256": "abc"}, "64 hexadecimal"),
        ({"url": "a.txt", "sha256": "0" * 64}, "not an http or https address"),
        ({"path": "a", "sha256": "0" * 64}, "goes with `url`"),
        ({**CATALOGUE["brown"], "path": "a"}, "does not apply to a published corpus"),
    ],
)
def test_a_wrong_entry_is_refused(entry, message):
    with pytest.raises(BurstyError, match=message):
        Corpus.from_entry("mine", entry)


def test_only_corpora_from_the_package_index_are_always_required(downloads):
    required = {k for k, v in CATALOGUE.items() if downloads.required(Corpus.from_entry(k, v))}
    assert required == {"ptb", "20news-cardoso", "r8", "r52"}
