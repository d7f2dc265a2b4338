// The types that operations return, and what converts to what.
#include <axial/axial.hpp>
#include <cmath>

#include "axes.hpp"

template <class A, class B>
constexpr bool same = std::is_same_v<A, B>;

using X = Data<Batch, Time, Hidden>;
template <class... Axes>
using Writable = View<float, Host, Axes...>;
template <class... Axes>
using Readable = View<const float, Host, Axes...>;

X rvalue();
X& lvalue();
const X& constant();

static_assert(same<X, Tensor<float, Host, Batch, Time, Hidden>> &&
              same<Labels<Vocab, Batch>, Tensor<Index<Vocab>, Host, Batch>>);
static_assert(same<shape_t<const X&>, Shape<Batch, Time, Hidden>> && same<element_t<Readable<>>, float> &&
              same<space_t<X>, Host>);
static_assert(std::is_nothrow_move_constructible_v<X> && std::is_nothrow_move_assignable_v<X>);
static_assert(std::is_trivially_copyable_v<decltype(lvalue().span())> &&
              std::is_trivially_copyable_v<StridedSpan<float, Time>>);
static_assert(std::is_convertible_v<Span<float, Time>, Span<const float, Time>>);

static_assert(same<decltype(slice<Time>(lvalue(), 0, 1)), Writable<Batch, Time, Hidden>>);
static_assert(same<decltype(select(constant(), Index<Batch>{0})), Readable<Time, Hidden>>);
static_assert(same<decltype(transpose<Time, Batch, Hidden>(rvalue())), Writable<Time, Batch, Hidden>>);
static_assert(same<decltype(rename<Time, Target>(lvalue())), Writable<Batch, Target, Hidden>>);
static_assert(same<decltype(rename<Time, Target>(rvalue())), Data<Batch, Target, Hidden>>);
static_assert(same<decltype(split<Hidden, Heads, Depth>(rvalue())), Data<Batch, Time, Heads, Depth>>);
static_assert(same<decltype(copy_move_axis<Time, 0>(constant())), Data<Time, Batch, Hidden>>);
static_assert(same<decltype(constant().shape().copy_as_time_major()), Shape<Time, Batch, Hidden>>);
static_assert(same<decltype(constant() > 0), Tensor<bool, Host, Batch, Time, Hidden>>);
static_assert(same<decltype(where(constant() > 0, 1, 0)), X> && same<decltype(lvalue() += 1), X&>);
static_assert(same<decltype(argmax<Hidden>(constant())), Labels<Hidden, Batch, Time>>);

static_assert(std::is_convertible_v<Readable<Batch, Time, Hidden>, X> &&
              std::is_convertible_v<X&, Writable<Batch, Time, Hidden>>);
static_assert(!std::is_convertible_v<const X&, Writable<Batch, Time, Hidden>> &&
              !std::is_convertible_v<Readable<>, Writable<>>);
static_assert(!std::is_convertible_v<X, Data<Time, Batch, Hidden>> &&
              !std::is_assignable_v<X&, Writable<Time, Batch, Hidden>>);
static_assert(!std::is_constructible_v<Data<>, Tensor<double, Host>>);
static_assert(std::is_convertible_v<Invalid, X> && std::is_convertible_v<Invalid, Readable<Time>>);
static_assert(!std::is_convertible_v<Invalid, float> && !std::is_convertible_v<Invalid, Shape<Time>>);

// Our functions stay out of calls on plain numbers.
static_assert(same<decltype(exp(2)), double>);
static_assert(same<decltype(pow(2, 3)), double> && same<decltype(abs(-1)), int>);

// The answers to habits hide nothing of the user's, and generic code does not take a tensor for a container.
namespace own {

struct Mine {};

Mine softmax(Readable<Batch, Time, Hidden> x);
Mine sum(const X& x, long axis);
template <class Any>
Mine mean(const Any& x, int axis);
Mine matmul(Readable<Batch, Time, Hidden> a, Readable<Batch, Time, Hidden> b);

// Argument-dependent lookup adds our overloads.
static_assert(same<decltype(softmax(lvalue())), Mine>);
static_assert(same<decltype(mean(lvalue(), 1)), Mine>);
static_assert(same<decltype(sum(transpose<Batch, Time, Hidden>(lvalue()), 1)), Mine>);
static_assert(same<decltype(matmul(lvalue(), lvalue())), Mine>);

}  // namespace own

own::Mine zeros(const std::vector<int>& sizes);
static_assert(same<decltype(zeros({2, 3})), own::Mine>);

static_assert(same<decltype(&relu<const X&>), X (*)(const X&)>);

template <class T>
using Begin = decltype(std::declval<T>().begin());
template <class T>
using Count = decltype(std::declval<T>().size());
static_assert(!boost::mp11::mp_valid<Begin, X&>::value);
static_assert(!boost::mp11::mp_valid<Count, X&>::value);
static_assert(!std::is_convertible_v<Data<>, float> && !std::is_convertible_v<int, X> &&
              !std::is_assignable_v<X&, int>);
static_assert(sizeof(X) == sizeof(Shape<Batch, Time, Hidden>) + 2 * sizeof(void*));
