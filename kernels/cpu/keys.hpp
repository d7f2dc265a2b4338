// Elements as signed integers in the same order, and sorting by those.
#pragma once

#include <axial/backend/domain.hpp>

namespace axial::detail::kernels::cpu {

/// The keys of `count` adjacent elements, or their complements if the order `falls`. An integer is its own key. The two
/// zeros are equal, and so are all NaNs, which come last. `Key` is `int32_t` or `int64_t`, and at least as wide as
/// they.
template <class Key>
void load_keys(Key* keys, const void* elements, Type type, std::int64_t count, bool falls = false);

template <class Key>
struct Keyed {
  Key key;
  Key position;
};

/// Sorts `entries` stably by key. The result is either there or in `spare`, which has as much room, and is returned.
template <class Key>
Keyed<Key>* sort_by_key(Keyed<Key>* entries, Keyed<Key>* spare, std::int64_t count);

}  // namespace axial::detail::kernels::cpu
