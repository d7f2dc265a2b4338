// The one table of element types, and all that follows from it.
#pragma once

#include <axial/element/short_floats.hpp>
#include <boost/mp11/list.hpp>

// A row has an enumerator, the C++ type, its name in messages, its kind, the type in which it is computed, and its
// codes in safetensors, NumPy and DLPack. NumPy gets a type that has no code there as the type in which it is computed.
// clang-format off
#define AXIAL_ELEMENT_TYPES(ROW)                                                     \
  ROW(f32,     float,        "float",    real,             f32,     "F32",  "f4", 2) \
  ROW(f64,     double,       "double",   real,             f64,     "F64",  "f8", 2) \
  ROW(f16,     Half,         "Half",     real,             f32,     "F16",  "f2", 2) \
  ROW(bf16,    BFloat16,     "BFloat16", real,             f32,     "BF16", "",   4) \
  ROW(i32,     std::int32_t, "int32_t",  signed_integer,   i32,     "I32",  "i4", 0) \
  ROW(i64,     std::int64_t, "int64_t",  signed_integer,   i64,     "I64",  "i8", 0) \
  ROW(i8,      std::int8_t,  "int8_t",   signed_integer,   i8,      "I8",   "i1", 0) \
  ROW(u8,      std::uint8_t, "uint8_t",  unsigned_integer, u8,      "U8",   "u1", 1) \
  ROW(boolean, bool,         "bool",     boolean,          boolean, "BOOL", "b1", 6)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
namespace axial::detail::kernels {

#define AXIAL_ENUMERATOR(tag, ...) tag,
enum class Type : std::uint8_t { AXIAL_ELEMENT_TYPES(AXIAL_ENUMERATOR) none };
#undef AXIAL_ENUMERATOR

#define AXIAL_ENUMERATOR(tag, ...) Type::tag,
inline constexpr Type all_types[] = {AXIAL_ELEMENT_TYPES(AXIAL_ENUMERATOR)};
#undef AXIAL_ENUMERATOR

#define AXIAL_CPP_TYPE(tag, T, ...) , T
/// The C++ types, in the order of `all_types`.
using ElementTypes = boost::mp11::mp_pop_front<boost::mp11::mp_list<void AXIAL_ELEMENT_TYPES(AXIAL_CPP_TYPE)>>;
#undef AXIAL_CPP_TYPE

/// `Type::none` for what is no element type.
template <class T>
inline constexpr Type type_of = Type::none;

template <Type>
struct CppTypeImpl;

#define AXIAL_CORRESPONDENCE(tag, T, ...)       \
  template <>                                   \
  inline constexpr Type type_of<T> = Type::tag; \
  template <>                                   \
  struct CppTypeImpl<Type::tag> {               \
    using type = T;                             \
  };
AXIAL_ELEMENT_TYPES(AXIAL_CORRESPONDENCE)
#undef AXIAL_CORRESPONDENCE

enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, boolean, none };

struct TypeInfo {
  std::int64_t size;
  const char* name;
  Kind kind;
  Type computed;
  const char* safetensors;
  const char* numpy;
  std::uint8_t dlpack;
};

#define AXIAL_INFO(tag, T, name, kind, computed, ...) {sizeof(T), name, Kind::kind, Type::computed, __VA_ARGS__},
inline constexpr TypeInfo type_infos[] = {
    AXIAL_ELEMENT_TYPES(AXIAL_INFO){1, "none", Kind::none, Type::none, "", "", 0}};
#undef AXIAL_INFO

constexpr const TypeInfo& info_of(Type type) { return type_infos[static_cast<int>(type)]; }

constexpr std::int64_t size_of(Type type) { return info_of(type).size; }
constexpr const char* name_of(Type type) { return info_of(type).name; }
constexpr bool is_float(Type type) { return info_of(type).kind == Kind::real; }

/// The type in which elements of `type` are computed.
constexpr Type computed_as(Type type) { return info_of(type).computed; }

/// Whether it is a float that is only stored, and computed in a wider one.
constexpr bool is_short_float(Type type) { return is_float(type) && computed_as(type) != type; }

// nvcc cannot substitute into a function's signature if these expressions are default template arguments.
template <class T>
struct ComputedImpl : std::conditional_t<computed_as(type_of<T>) != type_of<T>, CppTypeImpl<computed_as(type_of<T>)>,
                                         std::enable_if<true, T>> {};

template <class T>
using Computed = typename ComputedImpl<T>::type;

/// Calls `visit` with a zero of `type`. The rules of the operations keep out other types than a kernel takes, so here
/// and below one of those stops the program.
template <class Visit>
void with_type(Type type, const Visit& visit) {
#define AXIAL_CASE(tag, T, ...) \
  case Type::tag: return visit(T{});
  switch (type) {
    AXIAL_ELEMENT_TYPES(AXIAL_CASE)
    case Type::none: break;
  }
#undef AXIAL_CASE
  __builtin_trap();
}

/// The same for a `type` that is a float.
template <class Visit>
void with_float(Type type, const Visit& visit) {
  kernels::with_type(type, [&]([[maybe_unused]] auto zero) {
    if constexpr (is_float(type_of<decltype(zero)>))
      visit(zero);
    else
      __builtin_trap();
  });
}

/// The same with a zero of the type in which the float `type` is computed.
template <class Visit>
void with_computed_float(Type type, const Visit& visit) {
  kernels::with_type(computed_as(type), [&]([[maybe_unused]] auto zero) {
    if constexpr (std::is_floating_point_v<decltype(zero)>)
      visit(zero);
    else
      __builtin_trap();
  });
}

}  // namespace axial::detail::kernels
// NOLINTEND(bugprone-macro-parentheses)

#undef AXIAL_ELEMENT_TYPES
