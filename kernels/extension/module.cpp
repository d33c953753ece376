// The Python module: see _kernels.pyi.
#include <Python.h>

#include <cstdint>
#include <deque>
#include <exception>
#include <new>

#include "launch.h"
#include "pool.h"

void Launch::require(const volatile void* array, long long bytes) const {
    int position = -1;
    for (int at = 0; array && at < int(arguments.size()); ++at) {
        if (arguments[at].data != array) continue;
        if (arguments[at].bytes >= bytes) return;
        position = at;
    }
    if (position >= 0) throw ShortArray{position, bytes};
}

namespace {

struct PythonError {};  // The exception is already set.

template <class... T>
[[noreturn]] void fail(PyObject* type, const char* format, T... values) {
    PyErr_Format(type, format, values...);
    throw PythonError();
}

// Keeps an object's memory in place.
struct View : Py_buffer {
    View(PyObject* object, bool is_written) {
        if (PyObject_GetBuffer(object, this, PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0)))
            throw PythonError();
    }
    View(const View&) = delete;
    ~View() { PyBuffer_Release(this); }
};

// The GIL is not taken back by a destructor: at the interpreter's exit that unwinds the thread, and would
// abort.
void run_without_gil(const Kernel& kernel, Launch& launch) {
    std::exception_ptr failure;
    PyThreadState* const state = PyEval_SaveThread();
    try {
        const AtWork counted;
        run_parts(launch.blocks, launch.threads, kernel.run_block, &launch);
    } catch (...) {
        failure = std::current_exception();
    }
    PyEval_RestoreThread(state);
    if (failure) std::rethrow_exception(failure);
}

// Python has checked the arguments against the source. These checks are against what was compiled.
Argument take(const Kernel& kernel, int position, PyObject* object, std::deque<View>& views) {
    const Parameter parameter = kernel.parameters[position];
    if (parameter.is_array && object == Py_None) return {};
    const View& view = views.emplace_back(object, parameter.is_written);
    if ((parameter.is_array ? view.itemsize : view.len) != parameter.size)
        fail(PyExc_TypeError, "%s, argument %d: expected items of %d bytes", kernel.name, position,
             parameter.size);
    if (parameter.is_array && reinterpret_cast<std::uintptr_t>(view.buf) % parameter.size)
        fail(PyExc_TypeError, "%s, argument %d: expected an aligned array", kernel.name, position);
    return {view.buf, view.len};
}

void run(const Kernel& kernel, int blocks, int threads, PyObject* values) {
    if (blocks < 1 || threads < 1 || PyTuple_Size(values) != kernel.parameter_count)
        fail(PyExc_TypeError, "%s needs a block, a thread and %d arguments", kernel.name,
             kernel.parameter_count);
    std::deque<View> views;
    Launch launch = {{}, blocks, threads};
    for (int at = 0; at < kernel.parameter_count; ++at)
        launch.arguments.push_back(take(kernel, at, PyTuple_GetItem(values, at), views));
    try {
        run_without_gil(kernel, launch);
    } catch (const ShortArray& array) {
        fail(PyExc_ValueError, "%s, argument %d: expected %lld bytes, not %lld", kernel.name, array.position,
             array.bytes_needed, launch.arguments[array.position].bytes);
    }
}

// `self` is a capsule of the kernel.
PyObject* call_kernel(PyObject* self, PyObject* arguments) {
    int blocks, threads;
    PyObject* values;
    if (!PyArg_ParseTuple(arguments, "iiO!", &blocks, &threads, &PyTuple_Type, &values)) return nullptr;
    try {
        run(*static_cast<const Kernel*>(PyCapsule_GetPointer(self, nullptr)), blocks, threads, values);
        Py_RETURN_NONE;
    } catch (const PythonError&) {
        return nullptr;
    } catch (const std::bad_alloc&) {
        return PyErr_NoMemory();
    } catch (const std::exception& error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
    }
}

// Takes over `value`, which is null if making it failed.
bool store(PyObject* dictionary, const char* key, PyObject* value) {
    const bool is_stored = value && PyDict_SetItemString(dictionary, key, value) == 0;
    Py_XDECREF(value);
    return is_stored;
}

PyObject* as_function(const Kernel* kernel) {
    static PyMethodDef definition = {"kernel", call_kernel, METH_VARARGS, nullptr};
    PyObject* capsule = PyCapsule_New(const_cast<Kernel*>(kernel), nullptr, nullptr);
    PyObject* function = capsule ? PyCFunction_New(&definition, capsule) : nullptr;
    Py_XDECREF(capsule);
    return function;
}

PyObject* by_name(const Kernel* kernel) {
    PyObject* functions = PyDict_New();
    for (; functions && kernel->name; ++kernel) {
        if (!store(functions, kernel->name, as_function(kernel))) Py_CLEAR(functions);
    }
    return functions;
}

bool store_usable_kernels(PyObject* sets) {
#ifdef __x86_64__
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (has_avx512 && !store(sets, "avx512", by_name(avx512_kernels()))) return false;
    if (__builtin_cpu_supports("avx2") && !store(sets, "avx2", by_name(avx2_kernels()))) return false;
#endif
    return store(sets, "baseline", by_name(baseline_kernels()));
}

int fill(PyObject* module) {
    PyObject* sets = PyDict_New();
    const bool is_filled =
        store(PyModule_GetDict(module), "instruction_sets", sets) && store_usable_kernels(sets);
    return is_filled ? PyModule_AddStringConstant(module, "source_digest", SOURCE_DIGEST) : -1;
}

PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(fill)}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_kernels", nullptr, 0, nullptr, slots, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__kernels() { return PyModuleDef_Init(&definition); }
