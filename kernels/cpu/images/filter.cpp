// Convolutions with a packed weight. A task copies the windows of a block of pixels, or their Winograd terms, into a
// matrix that stays in the cache, and multiplies that by some groups of the outputs' weights.
#include <variant>

#include "move.hpp"
#include "products/gemm.hpp"
#include "sides.hpp"
#include "simd/windows.hpp"
#include "simd/winograd.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The outputs of a group, which is the least that a task computes.
constexpr std::int64_t group_width = 64;
/// With fewer channels, the transforms cost what they save.
constexpr std::int64_t fewest_transformed = 32;
/// Keeps matrices of a power of two from colliding in the cache, and has room for what a frame spills.
constexpr std::int64_t spacing = 16;

template <class T>
struct PackedFilter {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  std::int64_t taps = 0;
  std::int64_t groups = 1;
  bool is_transformed = false;
  /// One for each group, or for each term of each group.
  std::vector<Panels<T>> weights;
  Scratch<T> bias;

  /// The last group takes the rest, so that none is narrower than a vector.
  Interval group(std::int64_t i) const { return {i * group_width, i + 1 == groups ? outputs : (i + 1) * group_width}; }
};

using AnyFilter = std::variant<PackedFilter<float>, PackedFilter<double>>;

/// From a matrix for each of 3x3 taps to one for each term.
template <class T>
void transform_weights(T* terms, const T* taps, std::int64_t size) {
  const auto spread = [](double a, double b, double c) {
    return std::array<double, winograd_in>{a, (a + b + c) / 2, (a - b + c) / 2, c};
  };
  for (std::int64_t i = 0; i < size; ++i) {
    const auto row = [&](int y) {
      return spread(taps[3 * size * y + i], taps[3 * size * y + size + i], taps[3 * size * y + 2 * size + i]);
    };
    const std::array rows{row(0), row(1), row(2)};
    for (int x = 0; x < winograd_in; ++x) {
      const auto column = spread(rows[0][x], rows[1][x], rows[2][x]);
      for (int y = 0; y < winograd_in; ++y) terms[(y * winograd_in + x) * size + i] = static_cast<T>(column[y]);
    }
  }
}

template <class T>
void pack_filter(PackedFilter<T>& filter, const PackFilter& call) {
  const Domain& domain = call.domain;
  const Operand& weight = call.weight;
  filter.outputs = domain.axes[0].size;
  filter.inputs = domain.axes[1].size;
  // The offsets of a window's elements, in the order in which it is copied.
  std::vector<std::int64_t> offsets{0};
  for (int place = 2; place <= domain.rank; ++place) {
    const int axis = place < domain.rank ? place : 1;
    filter.taps = static_cast<std::int64_t>(offsets.size());
    std::vector<std::int64_t> finer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < domain.axes[axis].size; ++i) finer.push_back(offset + i * weight.strides[axis]);
    }
    offsets = std::move(finer);
  }
  const std::int64_t depth = filter.taps * filter.inputs;
  filter.is_transformed = call.may_transform && domain.rank == 4 && domain.axes[2].size == 3 &&
                          domain.axes[3].size == 3 && std::min(filter.inputs, filter.outputs) >= fewest_transformed;
  if (filter.taps > 1) filter.groups = std::max<std::int64_t>(filter.outputs / group_width, 1);
  filter.weights.resize(static_cast<std::size_t>(filter.groups * (filter.is_transformed ? winograd_terms : 1)));

  std::fill_n(filter.bias.reserve(filter.outputs), filter.outputs, T{0});
  if (call.bias.data)
    move_run(filter.bias.data(), type_of<T>, 1, call.bias.data, call.bias.type, call.bias.strides[0], filter.outputs);
  const Matrix all{weight.data, weight.type, {depth, 0, offsets.data()}, {filter.outputs, weight.strides[0]}};
  parallel_for(threads_for(volume(domain, all_axes(domain))), filter.groups, [&](std::int64_t group) {
    const std::int64_t width = filter.group(group).count();
    const Matrix part = all.column_range(filter.group(group).begin, width);
    if (!filter.is_transformed)
      return filter.weights[group].pack(part, is_short_float(weight.type) ? weight.type : type_of<T>);
    const std::int64_t size = filter.inputs * width;
    const Scratch<T> taps(filter.taps * size);
    const Scratch<T> terms(winograd_terms * size);
    move_matrix(dense_matrix(taps.data(), depth, width, width), part);
    transform_weights(terms.data(), taps.data(), size);
    for (int term = 0; term < winograd_terms; ++term)
      filter.weights[group * winograd_terms + term].pack(
          dense_matrix(&terms[term * size], filter.inputs, width, width));
  });
}

/// One number for each window: along the planes, the rows and the pixels of a row.
using Triple = std::array<std::int64_t, most_windows>;

/// What the windows slide over at one position of the other axes.
struct Image {
  std::int64_t out;
  std::int64_t in;
  Triple out_lengths;
  Triple in_lengths;
  /// The number of its first tile among those of all images.
  std::int64_t first;
};

/// Tiles that follow each other in a row of `image`, of which the first is the `row`th of its block.
struct TileRun {
  const Image& image;
  /// The position of the first one in the result.
  Triple at;
  std::int64_t count;
  std::int64_t row;
};

template <class T>
class Filtering {
 public:
  Filtering(const ApplyFilter& call, const PackedFilter<T>& filter)
      : call_(call), filter_(filter), activation_(activation_function<T>(call.activation)) {
    for (int i = 0; i < call.count; ++i) sides_[most_windows - call.count + i] = Side(call, call.windows[i].axis);
  }

  void run() {
    const auto pads = [](const Side& side) { return side.window && (side.before > 0 || side.window->after > 0); };
    if (filter_.taps == 1 && std::none_of(sides_.begin(), sides_.end(), pads)) return multiply_in_place();
    const std::int64_t tiles = list_images();
    if (tiles == 0) return;
    // A block has enough rows to pay for reading the weights. Its size does not depend on the number of threads.
    const std::int64_t depth = (filter_.is_transformed ? winograd_terms : filter_.taps) * filter_.inputs;
    const std::int64_t most = filter_.is_transformed ? 60 : std::clamp<std::int64_t>(32768 / (depth + 1), 102, 192);
    const std::int64_t rows = round_up(divide_up(tiles, divide_up(tiles, most)), tile_rows);
    const std::int64_t blocks = divide_up(tiles, rows);
    const int threads =
        threads_for(product_cost(static_cast<double>(tiles * depth) * static_cast<double>(filter_.outputs + 8)));
    const std::int64_t parts =
        threads == 1 ? 1 : std::min(filter_.groups, divide_up(4 * std::int64_t{threads}, blocks));
    parallel_for(threads, blocks * parts, [&](std::int64_t task) {
      const Interval block{task / parts * rows, std::min(tiles, (task / parts + 1) * rows)};
      const Interval groups{filter_.groups * (task % parts) / parts, filter_.groups * (task % parts + 1) / parts};
      if (filter_.is_transformed)
        multiply_terms(block, groups);
      else
        multiply_windows(block, groups);
    });
  }

 private:
  /// The side of a tile.
  std::int64_t step() const { return filter_.is_transformed ? winograd_out : 1; }

  /// Returns the number of tiles.
  std::int64_t list_images() {
    const Axes others = all_axes(call_.domain) & ~slid_axes(call_);
    const Nest nest(call_.domain, others, {call_.out.strides, call_.in.strides}, parents_in(call_));
    Cursor cursor = nest.start();
    std::int64_t total = 0;
    nest.for_each_point(cursor, {}, [&] {
      Image image{cursor.offsets[0], cursor.offsets[1], {}, {}, total};
      std::int64_t tiles = 1;
      for (int i = 0; i < most_windows; ++i) {
        image.out_lengths[i] = sides_[i].out_length(call_.domain, cursor.point);
        image.in_lengths[i] = sides_[i].in_length(call_.domain, cursor.point);
        tiles *= divide_up(image.out_lengths[i], step());
      }
      total += tiles;
      if (tiles > 0) images_.push_back(image);
    });
    return total;
  }

  template <class Visit>
  void for_each_run(const Interval& block, const Visit& visit) const {
    auto next = std::upper_bound(images_.begin(), images_.end(), block.begin,
                                 [](std::int64_t tile, const Image& image) { return tile < image.first; });
    for (std::int64_t tile = block.begin; tile < block.end;) {
      if (next != images_.end() && next->first == tile) ++next;
      const Image& image = next[-1];
      const std::int64_t height = divide_up(image.out_lengths[1], step());
      const std::int64_t width = divide_up(image.out_lengths[2], step());
      const std::int64_t row = (tile - image.first) / width;
      const std::int64_t column = (tile - image.first) % width;
      const std::int64_t count = std::min(width - column, block.end - tile);
      visit(TileRun{image, {row / height, row % height * step(), column * step()}, count, tile - block.begin});
      tile += count;
    }
  }

  std::int64_t out_offset(const TileRun& run) const {
    std::int64_t offset = run.image.out;
    for (int i = 0; i < most_windows; ++i) offset += run.at[i] * sides_[i].out_stride;
    return offset;
  }

  const T* in() const { return static_cast<const T*>(call_.in.data); }
  T* out() const { return static_cast<T*>(call_.out.data); }

  /// A window of one tap is a row of the input.
  void multiply_in_place() const {
    Operand strided = call_.in;
    for (int i = 0; i < call_.count; ++i) strided.strides[call_.windows[i].axis] *= call_.windows[i].stride;
    OffsetLists rows(call_.domain, all_axes(call_.domain), {call_.out.strides, strided.strides});
    rows.update({});
    multiply<T>({out(), type_of<T>, rows[0], {filter_.outputs, 1}},
                {call_.in.data, type_of<T>, rows[1], {filter_.inputs, 1}}, filter_.weights[0],
                {filter_.bias.data(), activation_});
  }

  /// Copies one row of taps of each window in `run`. `origin` is that row of the input, if it has one.
  void copy_taps(T* to, std::int64_t pitch, const TileRun& run, const T* origin) const {
    const Side& across = sides_[2];
    const std::int64_t length = origin ? run.image.in_lengths[2] : 0;
    const std::int64_t left = across.start(run.at[2]);
    const Interval whole = inside(left, across.stride, run.count, length - (across.taps - 1) * across.dilation);
    BlockFrame<T> block{};
    block.to_pitch = pitch;
    block.from_pitch = across.stride * across.in_stride;
    block.pixel_stride = across.dilation * across.in_stride;
    block.channels = filter_.inputs;
    for (std::int64_t i = 0; i < run.count; i += block.rows) {
      const std::int64_t start = left + i * across.stride;
      const Interval taps = inside(start, across.dilation, across.taps, length);
      block.to = to + i * pitch;
      block.from = taps.count() > 0 ? origin + (start + taps.begin * across.dilation) * across.in_stride : nullptr;
      block.rows = !origin ? run.count : i == whole.begin ? std::max<std::int64_t>(whole.count(), 1) : 1;
      block.pixels = taps.count();
      block.before = taps.begin * filter_.inputs;
      block.after = (across.taps - taps.end) * filter_.inputs;
      window_loops<T>().frame(block);
    }
  }

  void multiply_windows(const Interval& block, const Interval& groups) const {
    const Side& deep = sides_[0];
    const Side& down = sides_[1];
    const Side& across = sides_[2];
    const std::int64_t depth = filter_.taps * filter_.inputs;
    const std::int64_t pitch = round_up(depth, spacing) + spacing;
    const Scratch<T> windows(block.count() * pitch);
    const Scratch<std::int64_t> places(block.count());
    for_each_run(block, [&](const TileRun& run) {
      for (std::int64_t i = 0; i < run.count; ++i) places[run.row + i] = out_offset(run) + i * across.out_stride;
      T* to = &windows[run.row * pitch];
      for (std::int64_t z = 0; z < deep.taps; ++z) {
        for (std::int64_t y = 0; y < down.taps; ++y, to += across.taps * filter_.inputs) {
          const std::int64_t plane = deep.start(run.at[0]) + z * deep.dilation;
          const std::int64_t row = down.start(run.at[1]) + y * down.dilation;
          const bool exists = plane >= 0 && plane < run.image.in_lengths[0] && row >= 0 &&
                              row < run.image.in_lengths[1] && run.image.in_lengths[2] > 0 && depth > 0;
          copy_taps(to, pitch, run,
                    exists ? in() + run.image.in + plane * deep.in_stride + row * down.in_stride : nullptr);
        }
      }
    });
    for (std::int64_t group = groups.begin; group < groups.end; ++group) {
      const Interval outputs = filter_.group(group);
      multiply<T>({out() + outputs.begin, type_of<T>, {block.count(), 0, places.data()}, {outputs.count(), 1}},
                  dense_matrix(windows.data(), block.count(), depth, pitch), filter_.weights[group],
                  {filter_.bias.data() + outputs.begin, activation_});
    }
  }

  /// Lists the pixels of a tile whose corner is at `top` and `left`. Those outside are `spare`.
  template <int Length, class Pixel>
  static void list_pixels(Pixel** pixels, Pixel* image, std::int64_t top, std::int64_t left, const Triple& lengths,
                          std::int64_t row_stride, std::int64_t stride, Pixel* spare) {
    for (std::int64_t y = top; y < top + Length; ++y) {
      for (std::int64_t x = left; x < left + Length; ++x)
        *pixels++ = y >= 0 && y < lengths[1] && x >= 0 && x < lengths[2] ? image + y * row_stride + x * stride : spare;
    }
  }

  void multiply_terms(const Interval& block, const Interval& groups) const {
    const WinogradLoops<T>& loops = winograd_loops<T>();
    const Side& down = sides_[1];
    const Side& across = sides_[2];
    const std::int64_t rows = block.count();
    const std::int64_t inputs = filter_.inputs;
    const std::int64_t widest = round_up(filter_.group(filter_.groups - 1).count(), spacing);
    const std::int64_t in_stride = rows * inputs + spacing;
    const std::int64_t out_stride = rows * widest + spacing;
    const Scratch<T> memory(winograd_terms * (in_stride + out_stride) + winograd_out * winograd_out * widest + inputs);
    T* const terms = memory.data();
    T* const products = terms + winograd_terms * in_stride;
    T* const results = products + winograd_terms * out_stride;
    T* const zeros = results + winograd_out * winograd_out * widest;
    std::fill(results, zeros + inputs, T{0});

    for_each_run(block, [&](const TileRun& run) {
      for (std::int64_t i = 0; i < run.count; ++i) {
        const T* pixels[winograd_terms];
        list_pixels<winograd_in, const T>(pixels, in() + run.image.in, down.start(run.at[1]),
                                          across.start(run.at[2] + i * winograd_out), run.image.in_lengths,
                                          down.in_stride, across.in_stride, zeros);
        loops.to_terms(terms + (run.row + i) * inputs, in_stride, pixels, inputs);
      }
    });
    for (std::int64_t group = groups.begin; group < groups.end; ++group) {
      const Interval outputs = filter_.group(group);
      const std::int64_t width = outputs.count();
      for (int term = 0; term < winograd_terms; ++term) {
        multiply<T>(dense_matrix(products + term * out_stride, rows, width, width),
                    dense_matrix(terms + term * in_stride, rows, inputs, inputs),
                    filter_.weights[group * winograd_terms + term]);
      }
      // The activation takes whole steps, which the results have room for only here.
      const std::int64_t pitch = round_up(width, row_step);
      T* const staged[] = {results, results + pitch, results + 2 * pitch, results + 3 * pitch};
      for_each_run(block, [&](const TileRun& run) {
        for (std::int64_t i = 0; i < run.count; ++i) {
          loops.to_pixels(staged, products + (run.row + i) * width, out_stride, &filter_.bias[outputs.begin], width);
          const RowInput input{results, -1};
          if (activation_) activation_(results, &input, std::size(staged) * pitch);
          T* pixels[std::size(staged)];
          list_pixels<winograd_out, T>(pixels, out() + run.image.out + outputs.begin, run.at[1],
                                       run.at[2] + i * winograd_out, run.image.out_lengths, down.out_stride,
                                       across.out_stride, nullptr);
          for (std::size_t k = 0; k < std::size(staged); ++k) {
            if (pixels[k]) std::copy_n(staged[k], width, pixels[k]);
          }
        }
      });
    }
  }

  const ApplyFilter& call_;
  const PackedFilter<T>& filter_;
  RowFunction activation_;
  std::array<Side, most_windows> sides_;
  std::vector<Image> images_;
};

}  // namespace

Weight run(const PackFilter& call) {
  auto packed = std::make_shared<AnyFilter>();
  with_computed_float(call.type,
                      [&](auto zero) { pack_filter(packed->emplace<PackedFilter<decltype(zero)>>(), call); });
  return packed;
}

void run(const ApplyFilter& call) {
  std::visit(
      [&](const auto& filter) {
        if (filter.outputs > 0) Filtering(call, filter).run();
      },
      *static_cast<const AnyFilter*>(call.packed));
}

}  // namespace axial::detail::kernels::cpu
