"""A store that several machines share: a MongoDB replica set."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import starmap
from typing import Any
from urllib.parse import unquote

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_fixed

from corpusmith.errors import StoreError, needs_extra
from corpusmith.stores.base import AnyOf, R, Range, T, Where, alternatives
from corpusmith.stores.rows import TABLES, Index, Row
from corpusmith.urls.parsing import redact

with needs_extra("mongodb"):
    from pymongo import IndexModel, MongoClient, ReplaceOne, ReturnDocument, UpdateOne
    from pymongo.client_session import ClientSession
    from pymongo.collection import Collection
    from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError
    from pymongo.read_concern import ReadConcern
    from pymongo.write_concern import WriteConcern

logger = logging.getLogger(__name__)
Document = dict[str, Any]

_LONGEST_OUTAGE = 300
_LOOKUPS_A_QUERY = 190  # A pipeline may have 200 stages.
_WIRE_VERSION_OF_5_0 = 13
_SNAPSHOT_TOO_OLD = 239
_WAS_ROLLED_BACK = "TransientTransactionError"
_MAY_HAVE_COMMITTED = "UnknownTransactionCommitResult"


class MongoStore:
    """A field that is None is left out of its document. Page text is only ever a string value."""

    shared = True
    largest_row = 16_000_000

    def __init__(self, location: str) -> None:
        self._location = location
        self.name = redact(location)
        self._session: ClientSession | None = None
        self._renew_snapshot: Callable[[], None] | None = None
        self._patience = 0

    def prepare(self, create: bool) -> None:
        # At Scrapy's DEBUG level the driver would log every command with its documents.
        logging.getLogger("pymongo").setLevel(logging.WARNING)
        try:
            # The driver would take the rest of such a password for a host, and name it in errors.
            if re.search("://[^=]*[/?@].*@", self._location):
                raise ValueError
            self._client: MongoClient[Document] = MongoClient(
                self._location, serverSelectionTimeoutMS=10_000, socketTimeoutMS=120_000
            )
            self._db = self._client.get_default_database("corpusmith")
        except (PyMongoError, ValueError):
            # The driver's message can quote parts of the password.
            raise StoreError(
                f"Cannot use {self.name}. Check the host, and write it as "
                "mongodb://user:password@host/database with the password percent-encoded."
            ) from None
        self._call(lambda: self._check(create))
        self._patience = _LONGEST_OUTAGE

    def _check(self, create: bool) -> None:
        server = self._client.admin.command("isMaster")  # Older servers lack "hello".
        if server["maxWireVersion"] < _WIRE_VERSION_OF_5_0:
            raise StoreError(f"{self.name} is older than MongoDB 5.0, which Corpusmith needs.")
        if "setName" not in server and server.get("msg") != "isdbgrid":
            raise StoreError(
                f"{self.name} is a standalone server, which has no transactions. Start mongod "
                "with --replSet rs0, then run: mongosh --eval 'rs.initiate()'"
            )
        present = set(self._db.list_collection_names())
        if "ids" in present and self._is_ready():
            return
        if present and "ids" not in present:
            raise StoreError(f"{self.name} is not a Corpusmith store. Choose another database.")
        if not create:
            raise StoreError(f"There is no store at {self.name}. Crawl first, or give --store.")
        self._db.ids.update_one({"_id": "ids"}, {"$max": {"next": 1}}, upsert=True)
        for table in TABLES:
            self._db[table.TABLE].create_indexes(_index_models(table))
        self._db.ids.update_one({"_id": "ids"}, {"$set": {"ready": True}})

    def _is_ready(self) -> bool:
        return self._db.ids.find_one({"_id": "ids", "ready": True}) is not None

    def lock(self) -> None:
        """Crawlers lease hosts instead."""

    def transact(self, work: Callable[[], T]) -> T:
        if self._session:
            return work()

        def attempt() -> T:
            if not self._is_ready():  # A write would make a dropped database anew, in silence.
                raise self._deleted()
            with self._client.start_session() as self._session:
                try:
                    return self._session.with_transaction(
                        lambda _: work(), ReadConcern("snapshot"), WriteConcern("majority", j=True)
                    )
                finally:
                    self._session = None

        return self._call(attempt)

    def _deleted(self) -> StoreError:
        return StoreError(f"{self.name} was deleted while it was in use.")

    @contextmanager
    def snapshot(self, version: Callable[[], object]) -> Iterator[None]:
        """The server keeps a snapshot for five minutes, which a large export outlasts."""
        if self._session:
            yield
            return

        def begin() -> object:
            self._session = sessions.enter_context(self._client.start_session(snapshot=True))
            return version()

        def renew() -> None:
            if begin() != first_version:
                raise StoreError(
                    f"{self.name} changed during a long read, and the server no longer has its "
                    "earlier state. Run the command again while no crawl is running."
                )

        with ExitStack() as sessions:
            try:
                self._renew_snapshot = renew
                first_version = begin()
                yield
            finally:
                self._session = self._renew_snapshot = None

    def find(self, table: type[R], where: AnyOf, order: str = "", limit: int = 0) -> list[R]:
        return list(starmap(table, self.select(table, table.columns(), where, order, limit)))

    def select(
        self, table: type[Row], fields: Sequence[str], where: AnyOf, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]:
        def read(collection: Collection[Document]) -> list[tuple[Any, ...]]:
            sort = _sort(order) or None
            cursor = collection.find(
                _filter(where), fields, sort=sort, limit=limit, session=self._session
            )
            return [tuple(map(document.get, fields)) for document in cursor]

        return self._with(table, read) if alternatives(where) else []

    def select_each(
        self,
        table: type[Row],
        fields: Sequence[str],
        wheres: Sequence[Where],
        order: str,
        limit: int,
    ) -> list[list[tuple[Any, ...]]]:
        # Each query is a $lookup on one empty document: transactions do not allow $unionWith.
        rest: list[Document] = [{"$sort": _sort(order)}] if order else []
        rest += [{"$limit": limit}, {"$project": {"_id": 0, **dict.fromkeys(fields, 1)}}]
        answers = []
        for start in range(0, len(wheres), _LOOKUPS_A_QUERY):
            lookups = [
                {
                    "from": table.TABLE,
                    "pipeline": [{"$match": _all_of(where)}, *rest],
                    "as": f"q{n}",
                }
                for n, where in enumerate(wheres[start : start + _LOOKUPS_A_QUERY])
            ]
            stages: list[Document] = [{"$limit": 1}, {"$project": {"_id": 1}}]
            joined = self._aggregate(table, stages + [{"$lookup": lookup} for lookup in lookups])
            for lookup in lookups:
                documents = joined[0][str(lookup["as"])] if joined else []
                answers.append([tuple(map(document.get, fields)) for document in documents])
        return answers

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: AnyOf
    ) -> list[tuple[Any, ...]]:
        if not alternatives(where):
            return []
        group = {"_id": {name: f"${name}" for name in by}, "_count": {"$sum": 1}}
        group |= {name: {"$sum": f"${name}"} for name in sums}
        groups = self._aggregate(table, [{"$match": _filter(where)}, {"$group": group}])
        return [
            (*map(group["_id"].get, by), group["_count"], *map(group.get, sums)) for group in groups
        ]

    def _aggregate(self, table: type[Row], stages: list[Document]) -> list[Document]:
        return self._with(
            table, lambda collection: list(collection.aggregate(stages, session=self._session))
        )

    def put(self, rows: Sequence[Row]) -> None:
        self._write(rows, lambda row: ReplaceOne(_key(row), _document(row), upsert=True))

    def add(self, rows: Sequence[Row], field: str) -> None:
        def increment(row: Row) -> UpdateOne:
            rest = _document(row)
            change = {"$inc": {field: rest.pop(field)}, "$setOnInsert": rest}
            return UpdateOne(_key(row), change, upsert=True)

        self._write(rows, increment)

    def _write(self, rows: Sequence[Row], request: Callable[[Row], Any]) -> None:
        if rows:
            requests = list(map(request, rows))
            self._with(
                type(rows[0]),
                lambda collection: collection.bulk_write(requests, session=self._session),
            )

    def update(self, table: type[Row], where: AnyOf, values: Mapping[str, Any]) -> int:
        if not alternatives(where):
            return 0
        change = {
            "$set": {name: value for name, value in values.items() if value is not None},
            "$unset": {name: "" for name, value in values.items() if value is None},
        }
        return self._with(
            table,
            lambda collection: collection.update_many(
                _filter(where), change, session=self._session
            ),
        ).matched_count

    def delete(self, table: type[Row], where: AnyOf) -> int:
        if not alternatives(where):
            return 0
        return self._with(
            table, lambda collection: collection.delete_many(_filter(where), session=self._session)
        ).deleted_count

    def purge(self) -> None:
        """The server's files and its oplog are out of a client's reach."""

    def reshape(self, table: type[Row], prune: bool = False) -> None:
        def change(collection: Collection[Document]) -> None:
            for name, default in table.defaults().items():
                collection.update_many({name: {"$exists": False}}, {"$set": {name: default}})
            wanted = {"_id_", *collection.create_indexes(_index_models(table))}
            if prune:
                for name in set(collection.index_information()) - wanted:
                    collection.drop_index(name)
                # Every row has the columns that are never None, so any row shows the old ones.
                kept = dict.fromkeys(table.columns(), 1)
                if set(collection.find_one({}, {"_id": 0}) or ()) - set(kept):
                    collection.update_many({}, [{"$project": kept}])

        self._with(table, change)

    def drop(self, table: type[Row]) -> None:
        self._with(table, lambda collection: collection.drop())

    def reserve_ids(self, count: int) -> range:
        # Outside any transaction: all crawlers' commits would conflict on this one document.
        ids = self._db.get_collection("ids", write_concern=WriteConcern("majority"))
        counter = self._call(
            lambda: ids.find_one_and_update(
                {"_id": "ids"}, {"$inc": {"next": count}}, return_document=ReturnDocument.BEFORE
            )
        )
        if counter is None:
            raise self._deleted()
        return range(counter["next"], counter["next"] + count)

    def close(self) -> None:
        self._client.close()

    def _with(self, table: type[Row], operation: Callable[[Collection[Document]], T]) -> T:
        return self._call(lambda: operation(self._db[table.TABLE]))

    def _call(self, operation: Callable[[], T]) -> T:
        """Ride out an outage. Inside a transaction, errors pass up so that all of it is retried."""
        if self._session and not self._renew_snapshot:
            return operation()
        deadline = time.monotonic() + self._patience
        retrying = Retrying(
            retry=retry_if_exception(_is_passing),
            stop=lambda _: time.monotonic() >= deadline,
            wait=wait_fixed(1),
            before_sleep=self._warn,
            reraise=True,
        )
        try:
            return retrying(operation)
        except PyMongoError as error:
            expired = isinstance(error, OperationFailure) and error.code == _SNAPSHOT_TOO_OLD
            if not (expired and self._renew_snapshot):
                raise StoreError(
                    f"Cannot use the store {self.name}: {self._scrub(error)}"
                ) from None
        self._renew_snapshot()
        return self._call(operation)

    def _warn(self, state: RetryCallState) -> None:
        error = state.outcome.exception() if state.outcome else None
        logger.warning("Waiting for the store %s: %s", self.name, self._scrub(error))

    def _scrub(self, error: BaseException | None) -> str:
        message = str(error).split(", Timeout:")[0]
        if match := re.search("://[^:]*:(.+)@", self._location):
            return message.replace(match[1], "***").replace(unquote(match[1]), "***")
        return message


def _is_passing(error: BaseException) -> bool:
    if not isinstance(error, PyMongoError) or error.has_error_label(_MAY_HAVE_COMMITTED):
        return False
    return isinstance(error, ConnectionFailure) or error.has_error_label(_WAS_ROLLED_BACK)


def _index_models(table: type[Row]) -> list[IndexModel]:
    models = []
    for index in (Index(table.KEY, unique=True), *table.INDEXES):
        partial = {"partialFilterExpression": {index.only_with: {"$exists": True}}}
        keys = [(name, 1) for name in index.fields]
        models.append(IndexModel(keys, unique=index.unique, **(partial if index.only_with else {})))
    return models


def _document(row: Row) -> Document:
    return {name: value for name in row.columns() if (value := getattr(row, name)) is not None}


def _key(row: Row) -> Document:
    return {name: getattr(row, name) for name in row.KEY}


def _sort(order: str) -> dict[str, int]:
    return {key.lstrip("-"): -1 if key.startswith("-") else 1 for key in order.split()}


def _filter(where: AnyOf) -> Document:
    tests = list(map(_all_of, alternatives(where)))
    return tests[0] if len(tests) == 1 else {"$or": tests}


def _all_of(where: Where) -> Document:
    tests: Document = {}
    for name, condition in where.items():
        if isinstance(condition, list):
            tests[name] = {"$in": condition}
        elif isinstance(condition, Range):
            bounds = {"$exists": True, "$gt": condition.above, "$lte": condition.at_most}
            tests[name] = {
                operator: bound for operator, bound in bounds.items() if bound is not None
            }
        else:
            tests[name] = {"$eq": condition}
    return tests
