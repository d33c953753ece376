"""The emulator runs a sound kernel, and catches each fault planted in it."""

import numpy as np
import pytest

from gpuseg.backends.compiled.sources import Module
from gpuseg.backends.cuda.launcher import THREADS, Launcher
from tests.emulator.driver import EmulatedDriver, KernelFault, Order

pytestmark = pytest.mark.usefixtures("emulator")

SOUND = """
#include "threads.cuh"

__global__ void reverse_and_sum(const int* values, int* reversed, int* total) {
    __shared__ int tile[THREADS], block_total;
    const int thread = threadIdx.x, i = blockIdx.x * THREADS + thread;
    if (thread == 0) block_total = 0;
    tile[thread] = values[i];
    __syncthreads();  // filled
    reversed[i] = tile[THREADS - 1 - thread];
    int sum = tile[thread];
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (thread % 32 == 0) atomicAdd(&block_total, sum);
    __syncthreads();  // summed
    if (thread == 0) atomicAdd(total, block_total);
}
"""
VALUES = np.arange(2 * THREADS, dtype=np.int32)
REVERSED = VALUES.reshape(2, THREADS)[:, ::-1].ravel()

FAULTS = {
    "missing barrier": ("__syncthreads();  // filled", "", "race on shared memory"),
    "divergent barrier": ("__syncthreads();  // summed", "if (thread < 99) __syncthreads();", "divergent"),
    "two barriers": (
        "__syncthreads();  // summed",
        "if (thread) __syncthreads();\nelse __syncthreads();",
        "divergent",
    ),
    "divergent shuffle": ("sum += __shfl", "if (thread) sum += __shfl", "divergent"),
    "read past the end": ("values[i]", "values[i + 1]", "read out of bounds"),
    "read before the start": ("values[i]", "values[i - 1]", "read out of bounds"),
    "write past the end": ("reversed[i]", "reversed[i + 1]", "write out of bounds"),
    "write before the start": ("reversed[i]", "reversed[i - 1]", "write out of bounds"),
    "shared overflow": ("THREADS - 1 - thread", "THREADS - thread", "array index out of bounds"),
    "plain add in a block": ("atomicAdd(&block_total, sum)", "block_total += sum", "race on shared memory"),
    "plain add across blocks": ("atomicAdd(total, block_total)", "*total += block_total", "race on global"),
}


def run(source, order=Order.FORWARD):
    launch = Launcher(EmulatedDriver(order), [Module.parse("planted.cu", source)])
    xp = launch.xp
    reversed_values, total = xp.empty(VALUES.size, np.int32), xp.zeros(1, np.int32)
    launch("reverse_and_sum", xp.asarray(VALUES), reversed_values, total, threads=VALUES.size)
    return reversed_values.get(), total.item()


@pytest.mark.parametrize("order", Order)
def test_sound_kernel_gives_the_right_answer(order):
    reversed_values, total = run(SOUND, order)
    np.testing.assert_array_equal(reversed_values, REVERSED)
    assert total == VALUES.sum()


@pytest.mark.parametrize(("sound", "faulty", "message"), FAULTS.values(), ids=FAULTS)
def test_fault_is_caught_in_every_order(sound, faulty, message):
    for order in Order:
        with pytest.raises(KernelFault, match=message):
            run(SOUND.replace(sound, faulty), order)
    assert run(SOUND)[1] == VALUES.sum()


def test_uninitialised_shared_memory_is_minus_one_in_every_block():
    _, total = run(SOUND.replace("if (thread == 0) block_total = 0;", ""))
    assert total == VALUES.sum() - 2


def test_uninitialised_global_memory_is_minus_one():
    reversed_values, _ = run(SOUND.replace("reversed[i] =", "reversed[i] +="))
    np.testing.assert_array_equal(reversed_values, REVERSED - 1)


def test_float_atomics_do_not_compile():
    with pytest.raises(RuntimeError, match="atomicAdd"):
        run(SOUND.replace("atomicAdd(total, block_total)", "atomicAdd((float*)total, 1.0f)"))


def test_orders_differ():
    source = "__global__ void queue(int* next, int* turns) { turns[threadIdx.x] = atomicAdd(next, 1); }"
    turns = set()
    for order in Order:
        launch = Launcher(EmulatedDriver(order), [Module.parse("queue.cu", source)])
        result = launch.xp.empty(THREADS, np.int32)
        launch("queue", launch.xp.zeros(1, np.int32), result, threads=THREADS)
        turns.add(tuple(result.tolist()))
    assert len(turns) == len(Order)


@pytest.mark.parametrize(
    "arguments",
    [
        lambda xp: (xp.zeros(1, np.float32),),
        lambda xp: (xp.zeros(1, np.float32), 0.5),
        lambda xp: (xp.zeros(1, np.float32), np.int32(1)),
        lambda xp: (xp.zeros(1, np.float64), np.float32(1)),
        lambda xp: (np.zeros(1, np.float32), np.float32(1)),
    ],
    ids=["too few", "double for float", "int for float", "wrong array type", "host array"],
)
def test_arguments_that_slip_past_the_launcher_are_caught(arguments):
    driver = EmulatedDriver()
    source = "__global__ void store(float* out, float value) { out[threadIdx.x] = value; }"
    store = driver.compile(Module.parse("store.cu", source), "store")
    with pytest.raises(KernelFault, match="argument"):
        store((1, 1), (1,), arguments(driver.xp))


def test_wide_access_must_be_aligned():
    source = """#include "streams.cuh"
__global__ void copy_run(const Byte* from, Byte* to) {
    if (threadIdx.x == 0) *reinterpret_cast<Run<Byte>*>(to) = *reinterpret_cast<const Run<Byte>*>(from);
}"""
    launch = Launcher(EmulatedDriver(), [Module.parse("copy.cu", source)])
    values, copied = launch.xp.arange(8, dtype=np.uint8), launch.xp.zeros(4, np.uint8)
    launch("copy_run", values[4:], copied, threads=1)
    assert copied.tolist() == [4, 5, 6, 7]
    with pytest.raises(KernelFault, match="misaligned"):
        launch("copy_run", values[1:], copied, threads=1)


PHASED = """
#include "phases.cuh"

__global__ void add_neighbours(int* values, int* sums, Index* scratch) {
    Phases phases(scratch);
    phases.run(3, [&](Index job) { values[job * THREADS + threadIdx.x] = int(job); });
    phases.run(2, [&](Index job) {
        const Index i = job * THREADS + threadIdx.x;
        sums[i] = values[i] + values[i + THREADS];
    });
    phases.end();
}
"""


def run_phases(source):
    launch = Launcher(EmulatedDriver(), [Module.parse("phased.cu", source)])
    values, sums = (launch.xp.empty((rows, THREADS), np.int32) for rows in (3, 2))
    launch("add_neighbours", values, sums, launch.scratch(0), threads=3 * THREADS)
    return sums.get()


def test_jobs_race_within_a_phase_and_not_across_phases():
    np.testing.assert_array_equal(run_phases(PHASED), np.repeat([[1], [3]], THREADS, axis=1))
    with pytest.raises(KernelFault, match="race on global"):
        run_phases(PHASED.replace("sums[i] =", "values[i] ="))
