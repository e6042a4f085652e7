"""Runs one peer, JAX or PyTorch, on one thread, for the `table` program.

A message is a line of JSON, followed by the bytes of the f64 arrays that it announces.
`load` brings a problem and is answered with its value and derivative; `run` is answered with a time.
"""

import importlib
import json
import math
import os
import sys
import time

MODULES = {"JAX": "with_jax", "PyTorch": "with_torch"}


def keep_to_one_thread():
    """Must come before the imports, which size their thread pools."""
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PJRT_NPROC"):
        os.environ[variable] = "1"
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def reply(message, *arrays):
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    for array in arrays:
        sys.stdout.buffer.write(array.tobytes())
    sys.stdout.buffer.flush()


def timed(run):
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def serve(peer, np):
    def read(shape):
        return np.frombuffer(sys.stdin.buffer.read(8 * math.prod(shape))).reshape(shape).copy()

    def joined(parts):
        parts = parts if isinstance(parts, tuple) else (parts,)
        return np.concatenate([np.ravel(part) for part in parts])

    reply({"version": peer.VERSION})
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request["kind"] == "load":
            arrays = [read(shape) for shape in request["shapes"]]
            run = peer.prepare(getattr(peer, request["function"]), arrays, request["constants"])
            seconds, results = timed(run)
            value, derivative = map(joined, results)
            sizes = {"value": value.size, "derivative": derivative.size}
            reply({"seconds": seconds, **sizes}, value, derivative)
        else:
            reply({"seconds": timed(run)[0]})


def main():
    keep_to_one_thread()
    try:
        numpy = importlib.import_module("numpy")
        peer = importlib.import_module(MODULES[sys.argv[1]])
    except ImportError as error:
        reply({"error": str(error)})
    else:
        serve(peer, numpy)


if __name__ == "__main__":
    main()
