"""The assistant's own process. Models load and run there, so that the screen never waits on one."""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tqdm import tqdm

from qae.errors import QaeError
from qae.files import cache_folder
from qae_store.errors import StoreError


class Background:
    """Calls the assistant's methods one at a time. A request that still waits is replaced by a newer of its kind."""

    def __init__(self, index: Path, version: str, model: Path) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_serve, args=(theirs, index, version, model), daemon=True)
        self._process.start()
        theirs.close()
        self._waiting: dict[str, tuple[tuple[Any, ...], Callable[[Any], object]]] = {}
        self._wake = asyncio.Event()
        self.idle = asyncio.Event()

    def ask(self, method: str, *arguments: Any, then: Callable[[Any], object]) -> None:
        self._waiting[method] = arguments, then
        self.idle.clear()
        self._wake.set()

    async def run(self, failed: Callable[[str], object]) -> None:
        while True:
            self.idle.set()
            await self._wake.wait()
            self._wake.clear()
            while self._waiting:
                method = next(iter(self._waiting))
                arguments, then = self._waiting.pop(method)
                ok, result = await asyncio.to_thread(self._call, method, arguments)
                (then if ok else failed)(result)

    def _call(self, method: str, arguments: tuple[Any, ...]) -> tuple[bool, Any]:
        try:
            self._pipe.send((method, arguments))
            reply: tuple[bool, Any] = self._pipe.recv()
        except (EOFError, OSError):
            return (
                False,
                "The model's process has stopped, perhaps out of memory. Your work is saved; restart to get it back.",
            )
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, index: Path, version: str, model: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries write to the terminal, which is the screen's. And a key press matters more than a refit.
    log = cache_folder() / "assistant.log"
    with log.open("w") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    os.nice(5)
    # Threads that spin while they wait take the core that the screen needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # tqdm's own lock is a system semaphore, which a killed process would leave behind.
    tqdm.set_lock(threading.RLock())
    assistant, warm = None, set()
    while True:
        try:
            method, arguments = pipe.recv()
        except (EOFError, OSError):
            return
        try:
            from qae.curation.assistant import Assistant

            assistant = assistant or Assistant(index, version, model)
            reply = True, getattr(assistant, method)(*arguments)
        except (QaeError, StoreError, OSError) as error:
            reply = False, str(error)
        except Exception as error:  # A fault in a model must not take the curator's screen with it.
            traceback.print_exc()
            reply = False, f"The model failed ({error!r}). The details are in {log}."
        pipe.send(reply)
        # Going through all of torch's objects takes the collector half a second, at a moment of its choosing.
        if method not in warm:
            warm.add(method)
            gc.freeze()
