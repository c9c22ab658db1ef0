"""Read files in S3."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from corpusmith.errors import CorpusError, describe, needs_extra
from corpusmith.http.client import PASSING_CODES, Outage

_BLOCK = 64 * 1024
_PAST_THE_END = 416


@contextmanager
def _asking_about(url: str) -> Iterator[tuple[Any, str, str]]:
    """A client, the bucket and the key. An error that may pass becomes an `Outage`."""
    with needs_extra("s3"):
        import boto3
        from botocore import exceptions
    bucket, _, key = url[len("s3://") :].partition("/")
    try:
        yield boto3.client("s3"), bucket, key
    except (
        exceptions.HTTPClientError,
        exceptions.ConnectionError,
        exceptions.IncompleteReadError,
    ) as error:
        raise Outage(describe(error)) from None
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        status = getattr(error, "response", {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
        if status in PASSING_CODES:
            raise Outage(describe(error)) from None
        if status != _PAST_THE_END:
            raise CorpusError(f"Cannot read {url}: {describe(error)}") from None


def size_of(url: str) -> int:
    with _asking_about(url) as (client, bucket, key):
        return int(client.head_object(Bucket=bucket, Key=key)["ContentLength"])


def blocks_of(url: str, offset: int) -> Iterator[bytes]:
    with _asking_about(url) as (client, bucket, key):
        answer = client.get_object(Bucket=bucket, Key=key, Range=f"bytes={offset}-")
        yield from answer["Body"].iter_chunks(_BLOCK)


def files_under(prefix: str) -> list[str]:
    with _asking_about(prefix) as (client, bucket, key):
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        entries = (entry for page in pages for entry in page.get("Contents", ()))
        return [f"s3://{bucket}/{entry['Key']}" for entry in entries]
