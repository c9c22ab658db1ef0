"""A store that several machines share: a MongoDB replica set."""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from corpusmith.errors import StoreError, needs_extra
from corpusmith.stores.base import R, Range, T, Where
from corpusmith.stores.rows import TABLES, Index, Row
from corpusmith.urls import redact

with needs_extra("mongodb"):
    from pymongo import IndexModel, MongoClient, ReplaceOne, ReturnDocument
    from pymongo.client_session import ClientSession
    from pymongo.collection import Collection
    from pymongo.errors import ConnectionFailure, PyMongoError
    from pymongo.read_concern import ReadConcern
    from pymongo.write_concern import WriteConcern

logger = logging.getLogger(__name__)
Document = dict[str, Any]

_LONGEST_OUTAGE = 300


class MongoStore:
    """A field that is None is left out of its document. Page text is only ever a string value."""

    shared = True
    largest_row = 16_000_000

    def __init__(self, location: str) -> None:
        self._location = location
        self.name = redact(location)
        self._session: ClientSession | None = None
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
        server = self._client.admin.command("hello")
        if "setName" not in server and server.get("msg") != "isdbgrid":
            raise StoreError(
                f"{self.name} is a standalone server, which has no transactions. Start mongod "
                "with --replSet rs0, then run: mongosh --eval 'rs.initiate()'"
            )
        present = set(self._db.list_collection_names())
        if "ids" in present and self._db.ids.find_one({"_id": "ids", "ready": True}):
            return
        if present and "ids" not in present:
            raise StoreError(f"{self.name} is not a Corpusmith store. Choose another database.")
        if not create:
            raise StoreError(f"There is no store at {self.name}. Crawl first, or give --store.")
        self._db.ids.update_one({"_id": "ids"}, {"$max": {"next": 1}}, upsert=True)
        for table in TABLES:
            indexes = (Index(table.KEY, unique=True), *table.INDEXES)
            self._db[table.TABLE].create_indexes([_index_model(index) for index in indexes])
        self._db.ids.update_one({"_id": "ids"}, {"$set": {"ready": True}})

    def lock(self) -> None:
        """Crawlers lease hosts instead."""

    def transact(self, work: Callable[[], T]) -> T:
        if self._session:
            return work()

        def attempt() -> T:
            with self._client.start_session() as self._session:
                try:
                    return self._session.with_transaction(
                        lambda _: work(), ReadConcern("snapshot"), WriteConcern("majority")
                    )
                finally:
                    self._session = None

        return self._call(attempt)

    def find(self, table: type[R], where: Where, order: str = "", limit: int = 0) -> list[R]:
        names = table.columns()
        return [table(*row) for row in self.select(table, names, where, order, limit)]

    def select(
        self, table: type[Row], fields: Sequence[str], where: Where, order: str = "", limit: int = 0
    ) -> list[tuple[Any, ...]]:
        sort = [(order.lstrip("-"), -1 if order.startswith("-") else 1)] if order else None

        def read(collection: Collection[Document]) -> list[tuple[Any, ...]]:
            found = collection.find(
                _filter(where), fields, sort=sort, limit=limit, session=self._session
            )
            return [tuple(map(document.get, fields)) for document in found]

        return self._with(table, read) if _can_match(where) else []

    def totals(
        self, table: type[Row], by: Sequence[str], sums: Sequence[str], where: Where
    ) -> list[tuple[Any, ...]]:
        group = {"_id": {name: f"${name}" for name in by}, "_count": {"$sum": 1}}
        group |= {name: {"$sum": f"${name}"} for name in sums}
        stages = [{"$match": _filter(where)}, {"$group": group}]
        groups = self._with(table, lambda c: list(c.aggregate(stages, session=self._session)))
        return [(*map(g["_id"].get, by), g["_count"], *map(g.get, sums)) for g in groups]

    def put(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        table, writes = type(rows[0]), []
        names = table.columns()
        for row in rows:
            document = {name: value for name in names if (value := getattr(row, name)) is not None}
            writes.append(ReplaceOne({name: document[name] for name in table.KEY}, document, True))
        self._with(table, lambda collection: collection.bulk_write(writes, session=self._session))

    def update(self, table: type[Row], where: Where, values: Mapping[str, Any]) -> int:
        change = {
            "$set": {name: value for name, value in values.items() if value is not None},
            "$unset": {name: "" for name, value in values.items() if value is None},
        }
        return self._with(
            table, lambda c: c.update_many(_filter(where), change, session=self._session)
        ).matched_count

    def delete(self, table: type[Row], where: Where) -> int:
        if not _can_match(where):
            return 0
        return self._with(
            table, lambda c: c.delete_many(_filter(where), session=self._session)
        ).deleted_count

    def reserve_ids(self, count: int) -> range:
        # Outside any transaction: all crawlers' commits would conflict on this one document.
        ids = self._db.get_collection("ids", write_concern=WriteConcern("majority"))
        counter = self._call(
            lambda: ids.find_one_and_update(
                {"_id": "ids"}, {"$inc": {"next": count}}, return_document=ReturnDocument.BEFORE
            )
        )
        assert counter
        return range(counter["next"], counter["next"] + count)

    def close(self) -> None:
        self._client.close()

    def _with(self, table: type[Row], operation: Callable[[Collection[Document]], T]) -> T:
        return self._call(lambda: operation(self._db[table.TABLE]))

    def _call(self, operation: Callable[[], T]) -> T:
        """Ride out an outage. Inside a transaction, errors pass up so that all of it is retried."""
        if self._session:
            return operation()
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return operation()
            except PyMongoError as error:
                message = self._scrub(str(error).split(", Timeout:")[0])
                passing = isinstance(error, ConnectionFailure) or error.has_error_label(
                    "TransientTransactionError"
                )
                if not passing or time.monotonic() >= deadline:
                    raise StoreError(f"Cannot use the store {self.name}: {message}") from None
                logger.warning("Waiting for the store %s: %s", self.name, message)
                time.sleep(1)

    def _scrub(self, message: str) -> str:
        if match := re.search("://[^:]*:(.+)@", self._location):
            return message.replace(match[1], "***").replace(unquote(match[1]), "***")
        return message


def _index_model(index: Index) -> IndexModel:
    partial = {"partialFilterExpression": {index.only_with: {"$exists": True}}}
    keys = [(name, 1) for name in index.fields]
    return IndexModel(keys, unique=index.unique, **(partial if index.only_with else {}))


def _can_match(where: Where) -> bool:
    return [] not in where.values()


def _filter(where: Where) -> Document:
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
