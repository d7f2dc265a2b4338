// Reads and writes rows or single elements by id.
#include <axial/backend/functions.hpp>

#include "entries.hpp"
#include "memory.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { direct_slot, indexed_slot, id_slot, limit_slot };

/// One operand of a rectangle of the two innermost loops.
template <class T>
struct Strided {
  T* data;
  std::int64_t row_stride;
  std::int64_t column_stride;

  T& operator()(std::int64_t row, std::int64_t column) const { return data[row * row_stride + column * column_stride]; }
};

/// The ids that a thread takes. It checks the others too, so that all threads report the same one.
struct IdRange {
  std::int64_t begin = 0;
  std::int64_t end = no_limit;
};

/// The loops take this by value, which tells the compiler that no element that they write is part of it.
template <class T>
struct Rectangle {
  Strided<T> direct;
  Strided<T> indexed;
  Strided<const std::int64_t> ids;
  Strided<const std::int64_t> limits;
  std::int64_t id_stride;
  /// Whether the rows that the ids name are worth fetching ahead.
  bool is_far;
  std::int64_t rows;
  std::int64_t columns;
};

[[noreturn, gnu::noinline]] void throw_bad_id(std::int64_t id, std::int64_t limit) { throw BadId{true, id, limit}; }

std::int64_t checked(std::int64_t id, std::int64_t limit) {
  if (static_cast<std::uint64_t>(id) >= static_cast<std::uint64_t>(limit)) throw_bad_id(id, limit);
  return id;
}

template <class T>
void copy_row(T* out, const T* in, std::int64_t count) {
  copy_bytes(reinterpret_cast<std::byte*>(out), reinterpret_cast<const std::byte*>(in),
             count * std::int64_t{sizeof(T)});
}

// What happens to a pair of elements, and to a pair of rows of adjacent ones.
struct Read {
  template <class T>
  static void single(T& direct, T& indexed) {
    direct = indexed;
  }
  template <class T>
  static void row(T* direct, T* indexed, std::int64_t count) {
    copy_row(direct, indexed, count);
  }
};

struct Write {
  template <class T>
  static void single(T& direct, T& indexed) {
    indexed = direct;
  }
  template <class T>
  static void row(T* direct, T* indexed, std::int64_t count) {
    copy_row(indexed, direct, count);
  }
};

struct Add {
  template <class T>
  static void single(T& direct, T& indexed) {
    indexed = fn::Add::scalar(indexed, direct);
  }
  template <class T>
  static void row(T* direct, T* indexed, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) indexed[i] = fn::Add::scalar(indexed[i], direct[i]);
  }
};

/// Each row has one id.
template <class Action, class T>
[[gnu::always_inline]] inline void pair_rows(const Rectangle<T> is, const IdRange own) {
  const auto for_each_row = [&](auto pair) {
    for (std::int64_t r = 0; r < is.rows; ++r) {
      const std::int64_t id = checked(is.ids(r, 0), is.limits(r, 0));
      if (id >= own.begin && id < own.end)
        pair(r, &is.direct(r, 0), is.indexed.data + (r * is.indexed.row_stride + id * is.id_stride));
    }
  };
  if (is.direct.column_stride != 1 || is.indexed.column_stride != 1) {
    return for_each_row([&](std::int64_t /*r*/, T* direct, T* indexed) {
      for (std::int64_t c = 0; c < is.columns; ++c)
        Action::single(direct[c * is.direct.column_stride], indexed[c * is.indexed.column_stride]);
    });
  }
  constexpr std::int64_t line = 64 / sizeof(T);
  if (is.rows < 16 || !is.is_far)
    return for_each_row([&](std::int64_t /*r*/, T* direct, T* indexed) { Action::row(direct, indexed, is.columns); });
  for_each_row([&](std::int64_t r, T* direct, T* indexed) {
    // The processor does not foresee where a later id leads.
    const std::int64_t later = std::min(r + (is.columns < line ? 24 : 8), is.rows - 1);
    const std::int64_t id = is.ids(later, 0);
    if (id >= own.begin && id < std::min(own.end, is.limits(later, 0))) {
      const T* next = is.indexed.data + (later * is.indexed.row_stride + id * is.id_stride);
      for (std::int64_t c = 0; c < std::min(is.columns, 4 * line); c += line) __builtin_prefetch(next + c);
    }
    Action::row(direct, indexed, is.columns);
  });
}

/// Each element has an id of its own.
template <class Action, class T>
[[gnu::always_inline]] inline void pair_elements(const Rectangle<T> is) {
  const bool is_plain = is.direct.column_stride == 1 && is.indexed.column_stride == 0 && is.ids.column_stride == 1 &&
                        is.limits.column_stride == 0 && is.id_stride == 1;
  for (std::int64_t r = 0; r < is.rows; ++r) {
    T* const direct = &is.direct(r, 0);
    T* const indexed = is.indexed.data + r * is.indexed.row_stride;
    const std::int64_t* const ids = &is.ids(r, 0);
    const std::int64_t* const limits = &is.limits(r, 0);
    if (is_plain) {
      const std::int64_t limit = *limits;
#pragma GCC unroll 4
      for (std::int64_t c = 0; c < is.columns; ++c) Action::single(direct[c], indexed[checked(ids[c], limit)]);
      continue;
    }
    for (std::int64_t c = 0; c < is.columns; ++c) {
      const std::int64_t id = checked(ids[c * is.ids.column_stride], limits[c * is.limits.column_stride]);
      Action::single(direct[c * is.direct.column_stride], indexed[c * is.indexed.column_stride + id * is.id_stride]);
    }
  }
}

/// All rows share a few ids. Each of those is read once for as many rows as stay in the first cache.
template <class Action, class T>
void pair_columns(const Rectangle<T> is) {
  constexpr std::int64_t strip = 128;
  for (std::int64_t first = 0; first < is.rows; first += strip) {
    const std::int64_t count = std::min(strip, is.rows - first);
    for (std::int64_t c = 0; c < is.columns; ++c) {
      const std::int64_t id = checked(is.ids(0, c), is.limits(0, c));
      T* const direct = &is.direct(first, c);
      T* const indexed =
          is.indexed.data + (first * is.indexed.row_stride + c * is.indexed.column_stride + id * is.id_stride);
#pragma GCC unroll 4
      for (std::int64_t r = 0; r < count; ++r)
        Action::single(direct[r * is.direct.row_stride], indexed[r * is.indexed.row_stride]);
    }
  }
}

/// All elements share one id, so this is a copy, which knows how to transpose.
template <class Action, class T>
void pair_planes(const Rectangle<T> is, Type type, const IdRange own) {
  const std::int64_t id = checked(is.ids(0, 0), is.limits(0, 0));
  if (id < own.begin || id >= own.end) return;
  Plane out{is.direct.data, type, is.direct.row_stride, is.direct.column_stride};
  Plane in{is.indexed.data + id * is.id_stride, type, is.indexed.row_stride, is.indexed.column_stride};
  if (std::is_same_v<Action, Write>) std::swap(out, in);
  move_plane(out, in, is.rows, is.columns);
}

template <class Action, class T>
void look_up_window(const Lookup& call, const Nest& nest, const Window& window, const IdRange& own) {
  const auto strided = [&](auto* data, Slot slot) {
    return Strided<std::remove_pointer_t<decltype(data)>>{data, nest.row_stride(slot), nest.column_stride(slot)};
  };
  // A table that fits the second cache needs no fetching. Where its size is not known, long rows repay the attempt.
  const bool is_far = call.limit == no_limit
                          ? nest.size(nest.depth() - 1) >= std::int64_t{64 / sizeof(T)}
                          : std::abs(call.id_stride) * call.limit > std::int64_t{(1 << 19) / sizeof(T)};
  // Without data, `limits` has strides of 0.
  const Rectangle<T> whole{
      strided(static_cast<T*>(call.direct.data), direct_slot),
      strided(static_cast<T*>(call.indexed.data), indexed_slot),
      strided(static_cast<const std::int64_t*>(call.ids.data), id_slot),
      strided(call.limits.data ? static_cast<const std::int64_t*>(call.limits.data) : &call.limit, limit_slot),
      call.id_stride,
      is_far,
      0,
      0};
  const bool has_rows = whole.ids.column_stride == 0 && whole.limits.column_stride == 0;
  // Rows that write one element must do so in their order.
  const bool has_columns = whole.ids.row_stride == 0 && whole.limits.row_stride == 0 &&
                           (std::is_same_v<Action, Read> || whole.indexed.row_stride != 0);
  const bool has_planes = has_rows && has_columns && !std::is_same_v<Action, Add> &&
                          (whole.direct.column_stride != 1 || whole.indexed.column_stride != 1);
  nest.for_each_stack(window, [&](const std::int64_t* at, const Stack stack) {
    const auto for_each_layer = [&](auto pair) {
      const std::int64_t strides[] = {nest.layer_stride(direct_slot), nest.layer_stride(indexed_slot),
                                      nest.layer_stride(id_slot), nest.layer_stride(limit_slot)};
      const Rectangle<T> first = whole;
      for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
        Rectangle<T> is = first;
        is.rows = stack.rows[layer];
        is.columns = stack.columns[layer];
        if (is.rows == 0 || is.columns == 0) continue;
        is.direct.data += at[direct_slot] + layer * strides[direct_slot];
        is.indexed.data += at[indexed_slot] + layer * strides[indexed_slot];
        is.ids.data += at[id_slot] + layer * strides[id_slot];
        is.limits.data += at[limit_slot] + layer * strides[limit_slot];
        pair(is);
      }
    };
    if (has_planes && stack.rows.most >= 8 && stack.columns.most >= 8)
      for_each_layer([&](const Rectangle<T>& is) { pair_planes<Action>(is, call.direct.type, own); });
    else if (has_rows)
      for_each_layer([own](const Rectangle<T>& is) { pair_rows<Action>(is, own); });
    else if (has_columns && stack.columns.most <= 16 && stack.rows.most > stack.columns.most)
      for_each_layer([](const Rectangle<T>& is) { pair_columns<Action>(is); });
    else
      for_each_layer([](const Rectangle<T>& is) { pair_elements<Action>(is); });
  });
}

/// Whether threads had better share out the ids: cutting the rows instead would have them write to the same cache
/// lines.
bool shares_out_ids(const Lookup& call, const Nest& nest, int threads) {
  if (call.limit == no_limit || nest.column_stride(id_slot) != 0 || nest.column_stride(limit_slot) != 0) return false;
  for (int loop = 0; loop < nest.depth() - 1; ++loop) {
    if (nest.stride(loop, indexed_slot) != 0 && nest.size(loop) >= threads) return false;
  }
  return true;
}

template <class Action, class T>
void look_up_as(const Lookup& call) {
  const Nest nest(call.domain, all_axes(call.domain),
                  {call.direct.strides, call.indexed.strides, call.ids.strides, call.limits.strides});
  // An element that has an id of its own costs as much as several that are copied in a row.
  const double cost = volume(call.domain, all_axes(call.domain)) * (nest.column_stride(id_slot) != 0 ? 4 : 1);
  const int threads = threads_for(cost);
  if (!std::is_same_v<Action, Read> && threads > 1 && shares_out_ids(call, nest, threads)) {
    // Each thread reads all ids, which short rows do not repay.
    const std::int64_t parts = std::clamp<std::int64_t>(nest.size(nest.depth() - 1) / 16, 1, threads);
    const std::int64_t share = divide_up(call.limit, parts);
    return parallel_for(threads, parts, [&](std::int64_t part) {
      look_up_window<Action, T>(call, nest, {}, {part * share, (part + 1) * share});
    });
  }
  // The ids that the library makes for writing name no element twice.
  const bool is_apart = std::is_same_v<Action, Read> || (std::is_same_v<Action, Write> && call.limit == no_limit);
  parallel(nest, cost, is_apart ? direct_slot : indexed_slot,
           [&](const Window& window) { look_up_window<Action, T>(call, nest, window, {}); });
}

template <class Action>
BadId look_up(const Lookup& call) {
  try {
    if constexpr (std::is_same_v<Action, Add>) {
      with_type(call.direct.type, [&](auto element) {
        if constexpr (sizeof(element) >= 4) look_up_as<Add, decltype(element)>(call);
      });
    } else {
      with_word(size_of(call.direct.type), [&](auto word) { look_up_as<Action, decltype(word)>(call); });
    }
  } catch (const BadId& bad) {
    return bad;
  }
  return {false, 0, 0};
}

}  // namespace

BadId run(const Gather& call) { return look_up<Read>(call); }

BadId run(const Scatter& call) { return call.adds ? look_up<Add>(call) : look_up<Write>(call); }

}  // namespace axial::detail::kernels::cpu
