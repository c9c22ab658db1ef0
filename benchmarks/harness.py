"""Made-up pages, a web on loopback, and a stopwatch for whole process trees."""

import asyncio
import multiprocessing
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

NO_DELAY = ("-s", "DOWNLOAD_DELAY=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
_ENGLISH = (
    "The teacher,Our neighbour,A traveller,The young farmer,Her brother,The gardener,A student",
    "repaired,borrowed,painted,carried,described,photographed,measured,admired,ordered,sold",
    "an old,a broken,a heavy,a yellow,a wooden,a narrow,an expensive,a curious,a simple",
    "table,bicycle,window,basket,clock,boat,ladder,mirror,carpet,engine,lantern,bench",
    "near the river,behind the church,in the kitchen,at the market,beside the station,on the hill",
    "before,after,while,because,although,when",
    "the children,the guests,the workers,our friends,the sailors,my cousins,the singers",
    "were sleeping,had left,were waiting,had arrived,were eating,had finished,were talking",
)
_GERMAN = (
    "Der Lehrer,Unsere Nachbarin,Ein Reisender,Die junge Bäuerin,Ihr Bruder,Der Gärtner",
    "reparierte,bemalte,beschrieb,fotografierte,bewunderte,verkaufte",
    "einen alten,einen schweren,einen gelben,einen teuren",
    "Tisch,Spiegel,Korb,Teppich,Schrank",
    "neben dem Fluss,hinter der Kirche,in der Küche,auf dem Markt",
    "und ging danach nach Hause,und war damit sehr zufrieden,und erzählte niemandem davon",
)
_PARTS = {
    "eng": [part.split(",") for part in _ENGLISH],
    "deu": [part.split(",") for part in _GERMAN],
}


def sentences(seed: object, count: int, language: str = "eng") -> list[str]:
    chance = random.Random(str(seed))
    return [" ".join(map(chance.choice, _PARTS[language])) + "." for _ in range(count)]


def small_page(texts: Sequence[str], links: Sequence[str]) -> str:
    paragraphs = "".join(f"<p>{text}</p>" for text in texts)
    items = "".join(f'<li><a href="{link}">More</a></li>' for link in links)
    return f"<html><title>Notes</title><main>{paragraphs}</main><nav><ul>{items}</ul></nav></html>"


def usual_page(seed: object, links: Sequence[str] = (), scale: int = 1) -> str:
    """About 110 kB with 1,000 elements, 150 links and 40 sentences, all times `scale`."""
    texts = sentences(seed, 40 * scale)
    article = "".join(
        f'<p class="body">{" ".join(texts[n : n + 4])}</p>' for n in range(0, len(texts), 4)
    )
    teasers = "".join(
        f'<div class="card card-{n % 20}"><div class="inner"><h3><a href="http://other.invalid/{n}">'
        f'Teaser {n}</a></h3><span class="date">May</span><img src="/{n}.png"></div></div>'
        for n in range(150 * scale)
    )
    script = "".join(f"var v{n}={hash((n, 7)) % 10**12};" for n in range(3800 * scale))
    own = "".join(f'<a href="{link}">Next</a>' for link in links)
    return (
        f"<html><head><title>Notes</title><script>{script}</script></head><body><nav>{own}</nav>"
        f"<main><article><h1>Notes</h1>{article}</article></main><aside "
        f'class="related">{teasers}</aside>'
    )


def warc_record(url: str, body: bytes, media: str) -> bytes:
    """A response, or for plain text the conversion record of a WET file."""
    kind = "conversion" if media == "text/plain" else "response"
    if kind == "response":
        body = f"HTTP/1.1 200 OK\r\nContent-Type: {media}\r\n\r\n".encode() + body
        media = "application/http; msgtype=response"
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Date: 2024-05-01T00:00:00Z\r\nContent-Type: {media}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


def hosts(count: int) -> list[str]:
    return [f"127.0.1.{number + 1}" for number in range(count)]


@contextmanager
def serve(addresses: Sequence[str], answer: Callable[[str, str], str | None]) -> Iterator[int]:
    """Serve `answer(host, target)` on one port of these addresses, and yield the port."""
    first = socket.create_server((addresses[0], 0))
    port = first.getsockname()[1]
    listeners = [first, *(socket.create_server((address, port)) for address in addresses[1:])]

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while target := (await reader.readuntil(b"\r\n\r\n")).split()[1].decode():
                html = (
                    None
                    if target in ("/robots.txt", "/.well-known/tdmrep.json")
                    else answer(writer.get_extra_info("sockname")[0], target)
                )
                body = (html or "").encode()
                status = "200 OK" if html else "404 Not Found"
                head = (
                    f"HTTP/1.1 {status}\r\nContent-Type: text/html; "
                    f"charset=utf-8\r\nContent-Length: {len(body)}"
                )
                writer.write(f"{head}\r\n\r\n".encode() + body)
        writer.close()

    async def listen() -> None:
        servers = [await asyncio.start_server(talk, sock=listener) for listener in listeners]
        await servers[0].serve_forever()

    server = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(listen()), daemon=True
    )
    server.start()
    try:
        yield port
    finally:
        server.kill()
        for listener in listeners:
            listener.close()


@dataclass
class Usage:
    wall: float = 0
    main_cpu: float = 0
    cpu: float = 0
    main_megabytes: float = 0
    megabytes: float = 0


def measure(folder: str | Path, *arguments: object) -> Usage:
    """Run a corpusmith command, sampling the CPU time and resident memory of its processes."""
    command = [sys.executable, "-m", "corpusmith", *map(str, arguments)]
    usage = Usage()
    began = time.monotonic()
    times = {}
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            members = [process, *process.children(recursive=True)]
            times |= {member.pid: sum(member.cpu_times()[:2]) for member in members}
            sizes = [member.memory_info().rss / 1e6 for member in members]
            usage.main_megabytes = max(usage.main_megabytes, sizes[0])
            usage.megabytes = max(usage.megabytes, sum(sizes))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.stderr.read())
    usage.wall = time.monotonic() - began
    usage.main_cpu = times[process.pid]
    usage.cpu = sum(times.values())
    return usage


def verdict(*targets: tuple[str, bool]) -> None:
    """Print each result, and exit non-zero if any target is missed."""
    for text, met in targets:
        print(f"{'ok    ' if met else 'MISSED'} {text}")
    sys.exit(not all(met for _, met in targets))
