"""Archives built in memory, from {path: content}."""

import io
import tarfile
import zipfile


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tar_of(files, compression="gz"):
    """A content that is a string makes a symbolic link to that path."""
    buffer = io.BytesIO()
    with tarfile.open(
        fileobj=buffer, mode=f"w:{compression}", format=tarfile.GNU_FORMAT
    ) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def industry_sector_files():
    """The real archive's shape: 104 classes at depths 2 to 4, with 27 to 105 of the 9,570 pages."""
    sizes = [27, 105, *[93] * 54, *[92] * 48]
    files = {"sector/README": b"not a page"}
    for k, size in enumerate(sizes):
        parents = ["", f"s{k % 12}.sector/", f"s{k % 12}.sector/sub.sector/"][k and 1 + (k > 70)]
        for page in range(size):
            name = ["index.html", "~staff^", "8080:about"][page % 3]
            word = "".join(chr(97 + int(digit)) for digit in f"{k:03}")
            files[f"sector/{parents}trade.{k}.industry/http_^^www.c{page}.com^{name}"] = (
                f"<html><b>caf\xe9</b> {word} {word} page {page}</html>\r\n".encode("latin-1")
            )
    return files
