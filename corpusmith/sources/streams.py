"""The bytes of an archive file, from any offset: on disk, over HTTP or in S3."""

from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import httpx

from corpusmith.errors import CorpusError, describe, needs_extra
from corpusmith.web import Client, Outage, checked, require_success

Blocks = Generator[bytes, None, None]

_BLOCK = 64 * 1024


def is_remote(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "s3://"))


def read_blocks(source: str, offset: int, client: Client | None) -> Blocks:
    if not is_remote(source):
        return _file_blocks(source, offset)
    if client is None:
        raise CorpusError(f"{source} is not at hand without the network.")
    if source.lower().startswith("s3://"):
        return _resuming(source, offset, client, lambda start: _s3_blocks(source, start))
    return _resuming(source, offset, client, lambda start: _http_blocks(source, start, client))


def _file_blocks(path: str, offset: int) -> Blocks:
    try:
        with Path(path).open("rb") as file:
            file.seek(offset)
            while block := file.read(_BLOCK):
                yield block
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from None


def _resuming(
    source: str, offset: int, client: Client, blocks_from: Callable[[int], Iterator[bytes]]
) -> Blocks:
    """Take a broken download up where it stopped."""

    def connect() -> tuple[Iterator[bytes], bytes]:
        blocks = blocks_from(offset)
        return blocks, next(blocks, b"")

    while True:
        blocks, block = client.persist(source, connect)
        try:
            while block:
                offset += len(block)
                yield block
                block = next(blocks, b"")
        except (httpx.TransportError, Outage):
            continue
        return


def _http_blocks(url: str, offset: int, client: Client) -> Iterator[bytes]:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with client.http.stream("GET", url, headers=headers, follow_redirects=True) as response:
        if checked(response).status_code == 416:
            return
        require_success(response)
        unwanted = offset if response.status_code == 200 else 0  # The server ignored the range.
        for block in response.iter_raw():
            if len(block) > unwanted:
                yield block[unwanted:]
            unwanted = max(unwanted - len(block), 0)


def _s3_blocks(url: str, offset: int) -> Iterator[bytes]:
    with needs_extra("s3"):
        import boto3
        from botocore import exceptions
    bucket, _, key = url[len("s3://") :].partition("/")
    try:
        answer = boto3.client("s3").get_object(Bucket=bucket, Key=key, Range=f"bytes={offset}-")
        yield from answer["Body"].iter_chunks(_BLOCK)
    except (
        exceptions.HTTPClientError,
        exceptions.ConnectionError,
        exceptions.IncompleteReadError,
    ) as error:
        raise Outage(describe(error)) from None
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        if "InvalidRange" not in str(error):
            raise CorpusError(f"Cannot read {url}: {describe(error)}") from None


def list_s3(prefix: str) -> list[str]:
    with needs_extra("s3"):
        import boto3
        from botocore import exceptions
    bucket, _, key = prefix[len("s3://") :].partition("/")
    try:
        pages = (
            boto3.client("s3").get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        )
        return [
            f"s3://{bucket}/{entry['Key']}" for page in pages for entry in page.get("Contents", ())
        ]
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise CorpusError(f"Cannot list {prefix}: {describe(error)}") from None
