"""A search's proof so far and its open branches, in SQLite: temporary, or kept as a checkpoint."""

import json
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from cpdp_core.formats.files import draft_for, place_if_free
from cpdp_core.runs.errors import InputError

FILE_NAME = "checkpoint.sqlite"
VERSION = 2  # the formats differ only within the data of a branch
_APPLICATION = int.from_bytes(b"cpdp")
_TABLES = (
    "CREATE TABLE facts (json TEXT, checksum INTEGER)",
    "CREATE TABLE branches (path TEXT UNIQUE, bound INTEGER, data BLOB)",
    "CREATE TABLE passages (path TEXT, bound INTEGER, text TEXT, closing TEXT)",
    "CREATE INDEX passages_by_path ON passages (path)",
)
_SMALLEST_PAGE = 512  # bytes; SQLite takes a file of 0 or 1 for a new database
_LARGEST = 2**63 - 1  # SQLite's integers; no cutoff comes near
_AFRESH = "delete it or name another folder to start afresh"


class Passage(NamedTuple):
    """Steps of one branch. Its path has a 0 or a 1 for each split above it."""

    path: str
    bound: int  # what the branch's steps prove, up to the end of these
    text: str
    closing: str | None  # what follows if the branch ends with these steps; None for a split


class OpenBranch(NamedTuple):
    path: str
    bound: int
    data: bytes  # what the search needs to go on


class CheckpointStore:
    """For any thread. Only `commit` changes what a later run finds, and it does so atomically."""

    def __init__(self, folder: Path | None = None) -> None:
        """With a folder, it holds that checkpoint until `close`, or raises InputError."""
        self.folder, self.facts = folder, dict[str, Any]()
        self._checksum = 0  # of all rows, as SQLite notices no damage within a value
        self._lock, self._failure = threading.RLock(), ""
        try:
            file = self._file_in(folder) if folder else ""
            self._db = sqlite3.connect(file, 0, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise self._error(f"cannot open the checkpoint: {error}") from None
        self._closer = weakref.finalize(self, self._db.close)
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._closer()

    def record(
        self,
        done: str | None,
        passages: Iterable[Passage],
        opened: Iterable[OpenBranch] = (),
        **facts: Any,
    ) -> None:
        """The branch with the path `done` gives way to these steps and to those now open."""
        with self._using():
            for row in self._db.execute("SELECT * FROM branches WHERE path = ?", [done]).fetchall():
                self._db.execute("DELETE FROM branches WHERE path = ?", [done])
                self._checksum -= _checksum(row)
            self._insert("passages VALUES (?, ?, ?, ?)", passages)
            self._insert("branches VALUES (?, ?, ?)", opened)
            self.facts |= facts

    def commit(self) -> None:
        with self._using():
            text = json.dumps(self.facts)
            self._db.execute("DELETE FROM facts")
            checksum = self._checksum + zlib.crc32(text.encode())
            self._db.execute("INSERT INTO facts VALUES (?, ?)", [text, checksum])
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Nothing is recorded meanwhile by another thread."""
        with self._lock:
            yield

    def open_branches(self) -> list[OpenBranch]:
        with self._using():
            return list(map(OpenBranch._make, self._db.execute("SELECT * FROM branches")))

    def proof(self, cutoff: int) -> Iterator[str]:
        """Each branch only as far as it takes to reach `cutoff`, which all of them must."""
        waiting, query = [""], "SELECT * FROM passages WHERE path = ? ORDER BY rowid"
        while waiting:
            path = waiting.pop()
            with self._using():
                rows = self._db.execute(query, [path]).fetchall()
            for passage in map(Passage._make, rows):
                yield passage.text
                if passage.closing is None:
                    waiting += path + "1", path + "0"
                    break
                if passage.bound >= cutoff:
                    yield passage.closing
                    break
            else:
                raise AssertionError(f"the branch {path!r} does not reach {cutoff}")

    def _insert(self, target: str, rows: Iterable[Passage | OpenBranch]) -> None:
        for path, bound, *rest in rows:
            row = path, max(-_LARGEST, min(int(bound), _LARGEST)), *rest
            self._db.execute(f"INSERT INTO {target}", row)
            self._checksum += _checksum(row)

    def _file_in(self, folder: Path) -> Path:
        """A new checkpoint appears whole, so one that is too short has been damaged."""
        file = folder / FILE_NAME
        # SQLite would play a journal that has lost its database into the new one.
        if (folder / f"{FILE_NAME}-journal").exists() and not file.exists():
            raise self._damaged(f"{FILE_NAME} is gone, and its journal is left")
        if not file.exists():
            with draft_for(file) as draft:
                with closing(sqlite3.connect(draft, isolation_level=None)) as database:
                    database.execute("BEGIN")
                    _set_up(database)
                    database.execute("COMMIT")
                place_if_free(draft, file)
        if file.is_file() and file.stat().st_size < _SMALLEST_PAGE:
            raise self._damaged("it is cut short")
        return file

    def _open(self) -> None:
        try:
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._db.execute("BEGIN EXCLUSIVE")
            if self.folder:
                self._read(self.folder / FILE_NAME)
            else:
                _set_up(self._db)
        except InputError:
            raise
        except (sqlite3.Error, ValueError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith("SQLITE_BUSY"):
                raise self._error("another run is using this checkpoint") from None
            if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IO", "SQLITE_FULL")):
                raise self._error(f"cannot open the checkpoint: {error}") from None
            raise self._damaged(f"{error!s:.80}") from None

    def _read(self, file: Path) -> None:
        if self._value("PRAGMA application_id") != _APPLICATION:
            raise self._error(f"{FILE_NAME} is another program's; name another folder")
        if not 1 <= (version := self._value("PRAGMA user_version")) <= VERSION:
            raise self._error(
                f"the checkpoint has format {version}; this release reads up to {VERSION}"
            )
        if file.stat().st_size < self._value("PRAGMA page_count") * self._value("PRAGMA page_size"):
            raise ValueError("it is cut short")
        if self._value("PRAGMA integrity_check") != "ok":
            raise ValueError("its structure is broken")
        for table in ("branches", "passages"):
            self._checksum += sum(map(_checksum, self._db.execute(f"SELECT * FROM {table}")))
        [(text, checksum)] = self._db.execute("SELECT * FROM facts")
        if checksum != self._checksum + zlib.crc32(str(text).encode()):
            raise ValueError("its checksum is wrong")
        self.facts = json.loads(text)
        if version < VERSION:  # from the next commit on
            self._db.execute(f"PRAGMA user_version = {VERSION}")

    def _value(self, query: str) -> Any:
        return self._db.execute(query).fetchall()[0][0]

    @contextmanager
    def _using(self) -> Iterator[None]:
        """After a failure the rows may be half written, so only the last commit stands."""
        with self._lock:
            if not self._failure:
                try:
                    yield
                    return
                except BaseException as error:
                    self._failure = str(error) or "interrupted"
                    with suppress(sqlite3.Error):
                        self._db.rollback()
                    if not isinstance(error, sqlite3.Error):
                        raise
            kept = "; the checkpoint stays as it was last saved" if self.folder else ""
            raise self._error(f"cannot keep the proof: {self._failure}{kept}")

    def _damaged(self, how: str) -> InputError:
        return self._error(f"the checkpoint is damaged ({how}); {_AFRESH}")

    def _error(self, cause: str) -> InputError:
        return InputError(cause, source=str(self.folder) if self.folder else None)


def _set_up(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {_APPLICATION}")
    database.execute(f"PRAGMA user_version = {VERSION}")
    for table in _TABLES:
        database.execute(table)
    database.execute("INSERT INTO facts VALUES ('{}', ?)", [zlib.crc32(b"{}")])


def _checksum(row: Iterable[Any]) -> int:
    total = 0
    for value in row:
        total = zlib.crc32(value if isinstance(value, bytes) else f"{value}\0".encode(), total)
    return total
