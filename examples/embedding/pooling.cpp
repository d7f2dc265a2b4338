// A Python module whose function takes arrays of NumPy or PyTorch, and gives one back, all without a copy.
#include <Python.h>

#include <axial/axial.hpp>
#include <axial/io/dlpack.hpp>

namespace {

using namespace axial;

struct Rgb : Static<3> {};
struct PythonError {};

/// Releases a tensor that nobody has taken. Whoever takes one renames its capsule.
void drop(PyObject* capsule) {
  if (!PyCapsule_IsValid(capsule, "dltensor")) return;
  auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
  managed->deleter(managed);
}

template <class X>
X take(PyObject* array) {
  const std::unique_ptr<PyObject, void (*)(PyObject*)> capsule(PyObject_CallMethod(array, "__dlpack__", nullptr),
                                                               Py_DecRef);
  void* managed = capsule ? PyCapsule_GetPointer(capsule.get(), "dltensor") : nullptr;
  if (!managed) throw PythonError();
  X view = from_dlpack<X>(static_cast<DLManagedTensor*>(managed));
  PyCapsule_SetName(capsule.get(), "used_dltensor");
  return view;
}

template <class X>
PyObject* give(X&& x) {
  DLManagedTensor* managed = to_dlpack(std::forward<X>(x));
  PyObject* capsule = PyCapsule_New(managed, "dltensor", drop);
  if (!capsule) managed->deleter(managed);
  return capsule;
}

PyObject* mean_colour(PyObject* frames, PyObject* lengths) {
  const auto x = take<View<const float, Host, Batch, Time, Rgb>>(frames);
  return give(mean<Time>(with_lengths<Time>(x, take<View<const std::int64_t, Host, Batch>>(lengths))));
}

PyObject* time_major(PyObject* frames, PyObject* /*none*/) {
  return give(transpose<Time, Batch, Rgb>(take<View<float, Host, Batch, Time, Rgb>>(frames)));
}

template <PyObject* (*Function)(PyObject*, PyObject*), int Count>
PyObject* exported(PyObject* /*module*/, PyObject* arguments) try {
  PyObject* given[2] = {};
  return PyArg_UnpackTuple(arguments, nullptr, Count, Count, &given[0], &given[1]) ? Function(given[0], given[1])
                                                                                   : nullptr;
} catch (const std::exception& error) {
  return PyErr_Format(PyExc_ValueError, "%s", error.what());
} catch (PythonError) {
  return nullptr;
}

PyMethodDef functions[] = {
    {"mean_colour", exported<mean_colour, 2>, METH_VARARGS, "The mean of each clip's valid frames."},
    {"time_major", exported<time_major, 1>, METH_VARARGS, "A view with time first."},
    {}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "pooling", nullptr, 0, functions, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_pooling() { return PyModule_Create(&definition); }  // NOLINT(readability-identifier-naming)
