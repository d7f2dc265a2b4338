#pragma once

#include <iostream>
#include <sstream>

/// Prints `found`, and gives the exit status: 0 if that reads as `wanted`.
template <class X>
int expect(const X& found, const std::string& wanted) {
  std::ostringstream text;
  text << found;
  std::cout << text.str() << '\n';
  if (text.str() == wanted) return 0;
  std::cout << "but it should be\n" << wanted << '\n';
  return 1;
}

/// The same for something with a `name`, which must read as `wanted` does.
template <class X>
int expect_same(const char* name, const X& found, const X& wanted) {
  std::ostringstream text;
  text << wanted;
  std::cout << name << " is ";
  return expect(found, text.str());
}
