// A Python module whose function takes arrays of NumPy or PyTorch, and gives one back, all without a copy.
#include <Python.h>

#include <axial/axial.hpp>
#include <axial/io/dlpack.hpp>
#include <stdexcept>

namespace {

using namespace axial;

struct Rgb : Static<3> {};
struct PythonError {};

using Object = std::unique_ptr<PyObject, void (*)(PyObject*)>;

/// Owns the result of a call of Python, or passes on its exception.
Object own(PyObject* result) {
  if (!result) throw PythonError();
  return {result, Py_DecRef};
}

#ifdef DLPACK_MAJOR_VERSION
using Versioned = DLManagedTensorVersioned;
#else
/// The tensor of DLPack 1, which can be marked as read-only. Debian 12's header is older.
struct Versioned {
  struct {
    std::uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

/// Asks for DLPack 1. A producer from before that knows no `max_version`, and is asked again without it.
Object capsule_of(PyObject* array) {
  const Object method = own(PyObject_GetAttrString(array, "__dlpack__"));
  const Object options = own(Py_BuildValue("{s(ii)}", "max_version", 1, 0));
  PyObject* capsule = PyObject_VectorcallDict(method.get(), nullptr, 0, options.get());
  if (capsule || !PyErr_ExceptionMatches(PyExc_TypeError)) return own(capsule);
  PyErr_Clear();
  return own(PyObject_CallNoArgs(method.get()));
}

/// A capsule's name tells its version. Whoever takes its tensor renames it.
template <class Managed>
constexpr const char* name_of = std::is_same_v<Managed, Versioned> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* used_name_of = std::is_same_v<Managed, Versioned> ? "used_dltensor_versioned" : "used_dltensor";

/// Null if the capsule holds the other version, or has been used.
template <class Managed>
Managed* tensor_in(PyObject* capsule) {
  if (!PyCapsule_IsValid(capsule, name_of<Managed>)) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, name_of<Managed>));
}

template <class X, class Managed>
X take_version(PyObject* capsule) {
  auto* managed = tensor_in<Managed>(capsule);
  if (!managed) throw std::invalid_argument("__dlpack__ gave no unused capsule of DLPack");
  X view = from_dlpack<X>(managed);
  PyCapsule_SetName(capsule, used_name_of<Managed>);
  return view;
}

/// A producer may answer with either version.
template <class X>
X take(const Object& capsule) {
  return tensor_in<Versioned>(capsule.get()) ? take_version<X, Versioned>(capsule.get())
                                             : take_version<X, DLManagedTensor>(capsule.get());
}

template <class X>
X take(PyObject* array) {
  return take<X>(capsule_of(array));
}

bool is_read_only(const Object& capsule) {
  const auto* managed = tensor_in<Versioned>(capsule.get());
  return managed && managed->version.major == 1 && (managed->flags & 1) != 0;
}

/// Every consumer reads the older version, but only `Versioned` keeps a view read-only.
template <class Managed = DLManagedTensor, class X>
PyObject* give(X&& x) {
  auto* managed = to_dlpack<Managed>(std::forward<X>(x));
  PyObject* capsule = PyCapsule_New(managed, name_of<Managed>, [](PyObject* dropped) {
    if (auto* unused = tensor_in<Managed>(dropped)) unused->deleter(unused);
  });
  if (!capsule) managed->deleter(managed);
  return capsule;
}

PyObject* mean_colour(PyObject* frames, PyObject* lengths) {
  const auto x = take<View<const float, Host, Batch, Time, Rgb>>(frames);
  return give(mean<Time>(with_lengths<Time>(x, take<View<const std::int64_t, Host, Batch>>(lengths))));
}

PyObject* time_major(PyObject* frames, PyObject* /*none*/) {
  const Object capsule = capsule_of(frames);
  if (is_read_only(capsule))
    return give<Versioned>(transpose<Time, Batch, Rgb>(take<View<const float, Host, Batch, Time, Rgb>>(capsule)));
  return give(transpose<Time, Batch, Rgb>(take<View<float, Host, Batch, Time, Rgb>>(capsule)));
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
