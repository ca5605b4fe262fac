"""Runs jobs on the GPU in forked processes, so that a fault or a hang costs only one job."""

import multiprocessing
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait

from driver import CudaError, Gpu

SECONDS_PER_JOB = 120


def serve(pipe: Connection, job: Callable[[Gpu, int], object]) -> None:
    gpu = Gpu()
    while not gpu.spoiled:
        try:
            result = job(gpu, pipe.recv())
        except CudaError as error:
            result, gpu.spoiled = error, True
        pipe.send((result, gpu.spoiled))


class Worker:
    def __init__(self, job: Callable[[Gpu, int], object]) -> None:
        self.pipe, other_end = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self.process = context.Process(target=serve, args=(other_end, job), daemon=True)
        self.process.start()
        other_end.close()
        self.index = 0

    def receive(self) -> tuple[object, bool]:
        if not self.pipe.poll():
            return CudaError(f"no result in {SECONDS_PER_JOB} s"), True
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            return CudaError(f"the process ended with status {self.process.exitcode}"), True

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def run(job: Callable[[Gpu, int], object], count: int, processes: int) -> Iterator[tuple]:
    """Yields each index below `count` with the job's result, or with a CudaError."""
    todo, idle, busy = list(reversed(range(count))), [], {}
    while todo or busy:
        while todo and len(busy) < processes:
            worker = idle.pop() if idle else Worker(job)
            worker.index = todo.pop()
            worker.pipe.send(worker.index)
            busy[worker.pipe] = worker
        for pipe in wait(busy, SECONDS_PER_JOB) or list(busy):
            worker = busy.pop(pipe)
            result, spoiled = worker.receive()
            if spoiled:
                worker.stop()
            else:
                idle.append(worker)
            yield worker.index, result
    for worker in idle:
        worker.stop()
