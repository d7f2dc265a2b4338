// What is thrown at run time. These checks stay on in release builds.
#pragma once

#include <axial/axis/name.hpp>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace axial {

/// Base of everything that Axial throws, but for `std::bad_alloc`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sizes or lengths are impossible, or do not agree.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// A position lies outside its axis or its sequence.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// A file is missing or broken, or does not hold what was asked for.
class FormatError : public Error {
 public:
  using Error::Error;
};

/// CUDA or cuBLAS failed, or there is no driver or no device.
class CudaError : public Error {
 public:
  using Error::Error;
};

namespace detail {

using Signature = const char* (*)();

/// A piece of a message. It is turned into text only when the error happens, which keeps checks small.
class Word {
 public:
  Word(const char* text) : text_(text) {}
  Word(std::int64_t number) : number_(number) {}
  Word(Signature type) : type_(type) {}

  std::string text() const { return text_ ? text_ : type_ ? type_in(type_()) : std::to_string(number_); }

 private:
  const char* text_ = nullptr;
  Signature type_ = nullptr;
  std::int64_t number_ = 0;
};

template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const char* operation, std::initializer_list<Word> words) {
  std::string message = operation;
  message += ": ";
  for (const Word& word : words) message += word.text();
  throw Exception(message);
}

}  // namespace detail
}  // namespace axial
