// Sorting by integer keys.
#pragma once

#include <axial/backend/domain.hpp>

namespace axial::detail::kernels::cpu {

/// `Key` is `int32_t` or `int64_t`.
template <class Key>
struct Keyed {
  Key key;
  Key position;
};

/// Sorts `entries` stably by key. The result is either there or in `spare`, which has as much room, and is returned.
template <class Key>
Keyed<Key>* sort_by_key(Keyed<Key>* entries, Keyed<Key>* spare, std::int64_t count);

}  // namespace axial::detail::kernels::cpu
