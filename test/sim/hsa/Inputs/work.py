"""usage: work.py CODE_OBJECT STEP..."""

import ctypes as c
import sys
import threading

import hip

ANY = hip.DEFAULT_DIRECTION
NON_BLOCKING, OUT_OF_MEMORY = 1, 2
Callback = c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_void_p)
module = hip.load(sys.argv[1])


def kernels():
    data = hip.upload(range(128))
    hip.launch(module, "add", 128, data, 5)
    hip.launch(module, "follow", 1, data)
    assert hip.download(data, 128) == [30, *range(6, 133)]


def copies():
    count = 300_000  # past HIP's staging buffer, so it locks our memory
    source, target = hip.upload(range(count)), hip.upload([0] * 64)
    assert hip.download(source, count) == list(range(count))
    hip.call("Memset", target, 1, 256)
    hip.call("Memcpy", target + 4, source + 400, 8, ANY)
    assert hip.download(target, 4) == [0x01010101, 100, 101, 0x01010101]
    pinned = hip.get("HostMalloc", 16, 0)
    hip.call("Memcpy2D", pinned, 8, source, 40, 8, 2, ANY)
    assert list((c.c_int * 4).from_address(pinned)) == [0, 1, 10, 11]


def memory():
    def available():
        free = c.c_size_t()
        hip.call("MemGetInfo", c.byref(free), c.byref(c.c_size_t()))
        return free.value

    before, block = available(), hip.get("Malloc", 5 << 30)
    assert 0 not in hip.download(block, 64), "fresh memory holds garbage"
    assert before - available() == 5 << 30
    assert hip.status("Malloc", c.byref(c.c_void_p()), 5 << 30) == OUT_OF_MEMORY
    hip.call("Free", block)
    assert available() == before


def streams():
    """A blocked stream holds up what waits for it, and nothing else."""
    first, second = (hip.get("StreamCreateWithFlags", NON_BLOCKING) for _ in range(2))
    start, added = hip.get("EventCreate"), hip.get("EventCreate")
    data, pinned = hip.upload([1] * 64), hip.get("HostMalloc", 256, 0)
    gate = threading.Event()
    callback = Callback(lambda *_: gate.wait())
    hip.call("EventRecord", start, first)
    hip.call("EventSynchronize", start)
    hip.call("StreamAddCallback", first, callback, 0, 0)
    hip.launch(module, "add", 64, data, 2, stream=first)
    hip.call("EventRecord", added, first)
    hip.call("StreamWaitEvent", second, added, 0)
    hip.call("MemcpyAsync", pinned, data, 256, ANY, second)
    assert hip.status("StreamQuery", second) != 0
    assert hip.download(data, 1) == [1]
    threading.Timer(0.05, gate.set).start()
    hip.call("StreamSynchronize", second)
    assert list((c.c_int * 64).from_address(pinned)) == [3] * 64
    milliseconds = c.c_float()
    hip.call("EventElapsedTime", c.byref(milliseconds), start, added)
    assert milliseconds.value >= 50


def threads():
    def work(amount):
        stream, data = hip.get("StreamCreate"), hip.upload([0] * 64)
        for _ in range(200):
            hip.launch(module, "add", 64, data, amount, stream=stream)
        results[amount] = hip.download(data, 64)
        finished.wait()  # HIP 7.2 crashes if a stream goes while the null stream waits for it
        hip.call("StreamDestroy", stream)

    results, finished = {}, threading.Barrier(8, timeout=60)
    workers = [threading.Thread(target=work, args=[amount]) for amount in range(8)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert results == {amount: [200 * amount] * 64 for amount in range(8)}


def full_queue():
    data = hip.upload([0] * 64)
    for _ in range(20_000):
        hip.launch(module, "add", 64, data, 1)
    assert hip.download(data, 64) == [20_000] * 64


def overrun():
    hip.launch(module, "add", 64, hip.upload([0] * 63), 1)


def after_free():
    data = hip.upload([0] * 64)
    hip.call("Free", data)
    hip.launch(module, "add", 64, data, 1)


def pageable():
    hip.launch(module, "add", 64, c.addressof(c.create_string_buffer(256)), 1)


def peer(allowed=False):
    hip.call("SetDevice", 1)
    data = hip.upload([7] * 64)
    hip.call("SetDevice", 0)
    if allowed:
        hip.call("DeviceEnablePeerAccess", 1, 0)
    hip.launch(module, "add", 64, data, 1)
    hip.call("DeviceSynchronize")
    assert hip.download(data, 64) == [8] * 64


def allowed_peer():
    peer(allowed=True)


for step in sys.argv[2:]:
    globals()[step]()
    hip.call("DeviceSynchronize")
    print(step, "ok", flush=True)
