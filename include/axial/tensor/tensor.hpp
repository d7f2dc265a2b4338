#pragma once

#include <axial/shape/layout_copies.hpp>
#include <axial/tensor/conversion.hpp>
#include <axial/tensor/habits.hpp>
#include <axial/tensor/literal.hpp>
#include <axial/tensor/recorded.hpp>

namespace axial {
namespace detail {

/// Whether `Parts...` may be meant to give the sizes of a new tensor. Numbers and vectors then get our message.
template <class... Parts>
inline constexpr bool are_sizes_v =
    ((IsShapePart<Parts>::value || std::is_arithmetic_v<Parts> || mp_similar<Parts, std::vector<int>>::value) && ...);

}  // namespace detail

AXIAL_BEGIN_SENTENCES

/// A dense array of `T`, row-major in the order of `Axes...`. It is a value: copying copies, and moving is free.
template <class T, class Space, class... Axes>
class Tensor : public detail::Habits<Tensor<T, Space, Axes...>> {
  using Check = detail::FirstError<detail::Holdable<T, Space>, rules::WellFormed<Axes...>, int>;
  static_assert(sizeof(Check) > 0);

 public:
  /// Zeros, with every run-time size 0.
  Tensor() {
    using Rule = detail::FirstError<Check, detail::Runs<Space>>;
    if constexpr (is_error_v<Rule>) {
      (void)sizeof(Rule);
    } else {
      allocate("Tensor");
      if constexpr (detail::is_traced_v<Space>)
        detail::trace::mark_input(detail::trace::argument(*this));
      else
        detail::fill_all("Tensor", *this, T{});
    }
  }

  /// Zeros, with the shape that `parts...` give: `Size`s, `Lengths` and shapes.
  template <class Part, class... Parts, std::enable_if_t<detail::are_sizes_v<Part, Parts...>, int> = 0>
  AXIAL_RAISES explicit Tensor([[maybe_unused]] const Part& part, [[maybe_unused]] const Parts&... parts) {
    using Rule = detail::FirstError<Check, detail::Runs<Space>, rules::Construct<Shape<Axes...>, Part, Parts...>>;
    if constexpr (is_error_v<Rule>) {
      *this = detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), "Tensor", part, parts...);
    } else {
      shape_ = Shape<Axes...>{part, parts...};
      allocate("Tensor");
      detail::fill_all("Tensor", *this, T{});
    }
  }

  /// As `from_values`, for static axes.
  AXIAL_RAISES Tensor([[maybe_unused]] std::initializer_list<detail::Literal<T>> values) {
    using Rule =
        detail::FirstError<Check, detail::Runs<Space>,
                           detail::Require<(is_static_v<Axes> && ...), errors::ValuesWithoutShape<Shape<Axes...>>>>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      *this = detail::listed<T, Space>(shape_, values);
  }

  template <class Number, std::enable_if_t<detail::is_scalar_v<Number>, int> = 0>
  AXIAL_RAISES Tensor(std::initializer_list<std::initializer_list<Number>> /*rows*/) {
    (void)sizeof(detail::FirstError<Check, errors::ValuesWithoutShape<Shape<Axes...>>>);
  }

  Tensor(const Tensor& other) : shape_(other.shape_) {
    if (other.data_) copy_from(other);
  }

  /// The moved-from tensor may be assigned to or destroyed. Operations on it throw.
  Tensor(Tensor&& other) noexcept
      : shape_(std::move(other.shape_)),
        storage_(std::move(other.storage_)),
        data_(std::exchange(other.data_, nullptr)) {}

  /// Copies the elements of a view with the same axes.
  template <class U, std::enable_if_t<std::is_same_v<std::remove_const_t<U>, T>, int> = 0>
  Tensor(const View<U, Space, Axes...>& view) : shape_(view.shape()) {
    copy_from(view);
  }

  Tensor([[maybe_unused]] const Invalid& failed) {
    if constexpr (detail::is_sketched_v<Space>) {
      detail::trace::guess_sizes(detail::writer("Tensor", shape_), failed.fault);
      allocate("Tensor");
      detail::trace::mark_failed(detail::trace::argument(*this), failed.fault);
    }
  }

  template <class Other,
            std::enable_if_t<detail::is_mismatch_v<Other, Tensor> && detail::is_sketched_v<Tensor>, bool> = true>
  Tensor(const Other& other) : Tensor(detail::reject<errors::NoConversion<Other, Tensor>>(0, "operator=", other)) {}

  template <class Other, std::enable_if_t<detail::is_excused_v<Other, Tensor>, char> = 0>
  Tensor(const Other& /*other*/) {}

  // Type traits must see no conversion here, so each of these repeats the sentence of its error struct.
  // clang-format off
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::NoConversion> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: the types differ in their axes. Check how the value was made; new axes need a new variable.");
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::NotMerged> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: the tensor has no such axis, but what may be its parts. If they are, join them with merge_as<Axis, Parts...>(x), outermost first; else name one of its axes.");
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::OrderDiffers> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: the types differ in the order of their axes. Fix the declared type, or transpose<Axes...>() the value.");
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::ElementsDiffer> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: the types differ in their elements or their space. Fix the declared type (ids are Labels<Axis, Axes...>), or use cast<T>(x) or to<Space>(x).");
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::IdsDiffer> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: these ids are positions on another axis. Pass ids into the axis that is needed, such as a search's src_beams for Beam.");
  template <class From, class To = Tensor, detail::if_refused<From, To, errors::NotEvaluated> = 0>
  Tensor(const From& x) AXIAL_REFUSED(x, "axial: an expression has no elements yet. Run it with eval(expression).");
  // clang-format on

  /// Takes a new buffer, so views of the old one keep their values.
  Tensor& operator=(const Tensor& other) & {
    if (this != &other) *this = Tensor(other);
    return *this;
  }

  Tensor& operator=(Tensor&& other) & noexcept {
    if (this != &other) {
      shape_ = std::move(other.shape_);
      storage_ = std::move(other.storage_);
      data_ = std::exchange(other.data_, nullptr);
    }
    return *this;
  }

  /// Nothing could read what is written to a temporary.
  template <class X = Tensor>
  AXIAL_RAISES Tensor& operator=(const X& /*x*/) && {
    (void)sizeof(detail::FirstError<X, errors::WriteToTemporary<shape_t<Tensor>>>);
    return *this;
  }

  // clang-format off
  template <class Number, std::enable_if_t<detail::is_scalar_v<Number>, int> = 0>
  Tensor& operator=(Number x) & AXIAL_REFUSED(x, "axial: = does not fill a tensor. Write assign(x, value).");
  // clang-format on

  ~Tensor() = default;

  const Shape<Axes...>& shape() const AXIAL_BORROWS { return shape_; }

  /// The elements, padding included, aligned to 64 bytes.
  T* data() { return data_; }
  const T* data() const { return data_; }

  Span<T, Axes...> span() AXIAL_BORROWS { return {Space{}, held(), shape_, nullptr}; }
  Span<const T, Axes...> span() const AXIAL_BORROWS { return {Space{}, held(), shape_, nullptr}; }

  /// The element at one `Index` for each axis, in any order. The positions are not checked. That of a temporary is
  /// read-only.
  template <class... Indices>
      AXIAL_RAISES T& operator()([[maybe_unused]] Indices... indices) & AXIAL_BORROWS {
    using Rule = detail::ElementAccess<Tensor, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return Span<T, Axes...>(Space{}, data_, shape_, nullptr)(indices...);
  }
  template <class... Indices>
  AXIAL_RAISES const T& operator()([[maybe_unused]] Indices... indices) const& AXIAL_BORROWS {
    using Rule = detail::ElementAccess<Tensor, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return Span<T, Axes...>(Space{}, data_, shape_, nullptr)(indices...);
  }

  /// The same, but throws `IndexError` for a position outside its axis or in the padding.
  template <class... Indices>
      AXIAL_RAISES T& at([[maybe_unused]] Indices... indices) & AXIAL_BORROWS {
    using Rule = detail::ElementAccess<Tensor, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return detail::checked_element(*this, indices...);
  }
  template <class... Indices>
  AXIAL_RAISES const T& at([[maybe_unused]] Indices... indices) const& AXIAL_BORROWS {
    using Rule = detail::ElementAccess<Tensor, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return detail::checked_element(*this, indices...);
  }

 private:
  friend struct detail::Access;

  Tensor(detail::Unset, const char* operation, Shape<Axes...> shape) : shape_(std::move(shape)) { allocate(operation); }
  Tensor(detail::Unset, Shape<Axes...> shape, detail::Storage storage, T* data)
      : shape_(std::move(shape)), storage_(std::move(storage)), data_(data) {}

  T* held() const {
    if (!data_) detail::fail_on_moved_from("span");
    return data_;
  }

  void allocate(const char* operation) {
    detail::Allocation allocation =
        detail::Backend<Space>::allocate(operation, detail::checked_count(operation, shape_), sizeof(T));
    storage_ = std::move(allocation.storage);
    data_ = static_cast<T*>(allocation.data);
  }

  template <class X>
  void copy_from([[maybe_unused]] const X& x) {
    using Rule = detail::FirstError<Check, detail::Runs<Space>>;
    if constexpr (is_error_v<Rule>) {
      (void)sizeof(Rule);
    } else {
      allocate("copy");
      detail::copy_over("copy", shape_, *this, x, /*may_write_padding=*/true);
    }
  }

  Shape<Axes...> shape_{detail::Unset{}};
  detail::Storage storage_;
  T* data_ = nullptr;
};

AXIAL_END_SENTENCES

template <class... Axes>
using Data = Tensor<float, Host, Axes...>;

/// Ids into the axis `A`.
template <class A, class... Axes>
using Labels = Tensor<Index<A>, Host, Axes...>;

namespace detail {

template <>
struct Relayout<Invalid> {
  template <class Rule, class... Xs>
  static Invalid fail(const char* operation, const Xs&... xs) {
    return detail::reject<Rule>(0, operation, xs...);
  }
};

template <class T, class Space, class... Axes>
struct Relayout<Tensor<T, Space, Axes...>> : Relayout<Invalid> {
  template <class X, class S>
  static TensorLike<X, S> apply(const char* operation, const X& x, S shape) {
    auto out = detail::uninitialized<T, Space>(operation, std::move(shape));
    detail::copy_over(operation, out.shape(), out, x, /*may_write_padding=*/true);
    return out;
  }
};

/// Whether an `X&&` is a tensor whose buffer may be taken over.
template <class X>
inline constexpr bool is_expiring_v = is_tensor_v<X>;

/// The result of an operation that may overwrite its input: it takes the buffer of an expiring operand that is an `Out`
/// and owns its buffer alone. That operand stays whole until `finish()`, in case the operation throws.
template <class Out>
class Output {
 public:
  template <class... Xs>
  Output(const char* operation, shape_t<Out> shape, Xs&&... operands)
      : donor_(find_donor(std::forward<Xs>(operands)...)),
        tensor_(donor_ ? Access::make<Out>(std::move(shape), Access::storage(*donor_), donor_->data())
                       : Access::make<Out>(operation, std::move(shape))) {}

  const Out& tensor() const { return tensor_; }

  Out finish() {
    if (donor_) Access::release(*donor_);
    return std::move(tensor_);
  }

 private:
  static Out* find_donor() { return nullptr; }

  template <class X, class... Others>
  static Out* find_donor([[maybe_unused]] X&& x, Others&&... others) {
    if constexpr (std::is_same_v<X, Out> && SpaceTraits<space_t<Out>>::reuses_buffers) {
      if (Access::storage(x).is_sole_owner()) return &x;
    }
    return find_donor(std::forward<Others>(others)...);
  }

  Out* donor_;
  Out tensor_;
};

}  // namespace detail
}  // namespace axial
