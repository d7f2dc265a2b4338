// The names of axes in files. Compilers differ in how they spell template arguments, so this spells those itself.
#pragma once

#include <axial/axis/derived.hpp>
#include <axial/axis/name.hpp>

namespace axial::detail {

/// The identifier of `T`, and then any `arguments`.
template <class T>
std::string identifier_of(std::initializer_list<std::string> arguments = {}) {
  std::string name = std::is_class_v<T> ? detail::name_of<T>() : "_";
  name.resize(name.find('<') == std::string::npos ? name.size() : name.find('<'));
  for (const std::string& argument : arguments) name += (&argument == arguments.begin() ? "<" : ", ") + argument;
  return arguments.size() == 0 ? name : name + '>';
}

/// The arguments of a template that takes other things than types and then `int`s are left out.
template <class T>
struct StoredName {
  static std::string get() { return detail::identifier_of<T>(); }
};

template <template <class...> class T, class... Parts>
struct StoredName<T<Parts...>> {
  static std::string get() { return detail::identifier_of<T<Parts...>>({StoredName<Parts>::get()...}); }
};

template <template <int...> class T, int... Numbers>
struct StoredName<T<Numbers...>> {
  static std::string get() { return detail::identifier_of<T<Numbers...>>({std::to_string(Numbers)...}); }
};

template <template <class, int> class T, class A, int Number>
struct StoredName<T<A, Number>> {
  static std::string get() {
    return detail::identifier_of<T<A, Number>>({StoredName<A>::get(), std::to_string(Number)});
  }
};

template <template <class, int, int> class T, class A, int First, int Second>
struct StoredName<T<A, First, Second>> {
  static std::string get() {
    return detail::identifier_of<T<A, First, Second>>(
        {StoredName<A>::get(), std::to_string(First), std::to_string(Second)});
  }
};

template <class A, int Kernel, int Stride, class Pad, int Dilation>
struct StoredName<Windowed<A, Kernel, Stride, Pad, Dilation>> {
  static std::string get() {
    return detail::identifier_of<Windowed<A, Kernel, Stride, Pad, Dilation>>(
        {StoredName<A>::get(), std::to_string(Kernel), std::to_string(Stride), StoredName<Pad>::get(),
         std::to_string(Dilation)});
  }
};

}  // namespace axial::detail
