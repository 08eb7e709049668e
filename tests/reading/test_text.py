"""Bytes as people save them."""

import gzip

import pytest

from problems import text
from problems.errors import InputError
from problems.reading import read_instance

CLEAN = "1 3\nS.D\n"


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        *(CLEAN.encode(f"utf-{bits}-{end}") for bits in (16, 32) for end in ("le", "be")),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "\r\r\n")),
        *(CLEAN.replace(" ", "\u00a0").encode(name) for name in ("utf-8", "cp1252")),
        CLEAN.encode() + b"\x1a",
        gzip.compress(CLEAN.replace("\n", "\r\n").encode("utf-16"), mtime=0),
        gzip.compress(b"1 3\n", mtime=0) + gzip.compress(b"S.D\n", mtime=0),
    ],
    ids=lambda _: "",
)
def test_every_encoding_gives_the_same_text(data):
    assert text.decode(data) == CLEAN.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("short", ["1", "1\u00a01\n1", "-1\n# \u201cx\u201d\n", "# façade…\n0\n"])
def test_short_files_are_not_misjudged(short, encoding):
    assert text.decode(short.encode(encoding)) == short.replace("\u00a0", " ").encode()


def test_gzip_cut_anywhere_is_refused():
    packed = gzip.compress(CLEAN.encode(), mtime=0)
    for length in range(2, len(packed)):
        with pytest.raises(InputError, match="gzip data is"):
            text.decode(packed[:length])


def test_gzip_with_a_wrong_checksum_is_refused():
    with pytest.raises(InputError, match="damaged"):
        text.decode(gzip.compress(CLEAN.encode(), mtime=0)[:-8] + bytes(8))


def test_the_size_limit_holds_for_files_and_for_unpacked_data(monkeypatch, tmp_path):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        text.decode(gzip.compress(b"." * 5000, mtime=0))
    (tmp_path / "map").write_bytes(b"." * 5000)
    with pytest.raises(InputError, match=r"map: .*limit"):
        text.read_bytes(tmp_path / "map")


def test_a_spreadsheet_is_named_as_such():
    with pytest.raises(InputError, match="spreadsheet"):
        text.decode(b"PK\x03\x04rest")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match="cannot read it") as caught:
            read_instance("escape", path)
        assert caught.value.source == str(path)
