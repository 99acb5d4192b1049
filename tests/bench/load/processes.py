"""Spreads visitors over processes, so that the generator is not what they wait for."""

import asyncio
import contextlib
import gc
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from visitor import Refused, Visitor

FORK = multiprocessing.get_context("fork")


def run(options, coroutine):
    # A collection over many records would stop the clock of every visitor in the process.
    gc.disable()
    try:
        return asyncio.run(asyncio.wait_for(coroutine, options.patience))
    finally:
        gc.enable()


async def outcome(play):
    """A refusal is a result, as text."""
    try:
        return await play
    except Refused as refusal:
        return str(refusal)


async def play_share(options, port, visitors, act, barrier):
    async with contextlib.AsyncExitStack() as stack:

        async def enter(visitor):
            await stack.enter_async_context(visitor.visiting(port, options.size))
            await visitor.shown(final=True)

        async def play(visitor, refusal):
            if refusal:
                return refusal
            await act(visitor, start_s)
            await visitor.shown()
            return visitor.record

        refusals = await asyncio.gather(*(outcome(enter(visitor)) for visitor in visitors))
        await asyncio.to_thread(barrier.wait)
        start_s = time.monotonic()
        return await asyncio.gather(*map(outcome, map(play, visitors, refusals)))


def run_share(options, port, seeds, keepers, act, barrier, kind):
    visitors = [kind(seed, keeps=seed in keepers) for seed in seeds]
    return run(options, play_share(options, port, visitors, act, barrier))


def gather(options, port, count, act, keepers=(), beside=None, kind=Visitor):
    """Opens the default view for each of `count` visitors, then starts every
    `act(visitor, start_s)`, and the coroutine `beside`, at once. Gives their outcomes and
    its result."""
    shares = [
        range(first, count, options.processes) for first in range(min(options.processes, count))
    ]
    with FORK.Manager() as manager, ProcessPoolExecutor(len(shares), FORK) as pool:
        barrier = manager.Barrier(len(shares) + 1, timeout=options.patience)
        jobs = [
            pool.submit(run_share, options, port, seeds, keepers, act, barrier, kind)
            for seeds in shares
        ]
        barrier.wait()
        result = run(options, beside) if beside else None
        return [each for job in jobs for each in job.result()], result
