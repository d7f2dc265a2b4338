// The axes, rules and shapes of Axial in one file, without tensors. It needs C++17 and Boost.Mp11.
// Include it, or paste it above a program. In Compiler Explorer, add Boost under "Libraries".
// It is generated from <axial/shape.hpp> by ./dev header: do not edit it.
#ifndef AXIAL_SHAPE_HPP
#define AXIAL_SHAPE_HPP

// ---- <axial/axis/name.hpp> ----
// Names of axes, for messages only: compilers spell them differently, so they never decide identity.

#include <string>
#include <string_view>

namespace axial::detail {

template <class A>
constexpr const char* signature_of() {
  return __PRETTY_FUNCTION__;
}

/// Removes the namespace, class or function name that `name` ends in.
template <class Text>
constexpr void drop_scope(Text& name) {
  constexpr std::string_view openers = "({<";
  constexpr std::string_view closers = ")}>";
  for (int depth = 0; !name.empty(); name.pop_back()) {
    const char last = name.back();
    const bool opens = openers.find(last) != std::string_view::npos;
    if (depth == 0 && (opens || last == ' ' || last == ',')) return;
    if (opens) --depth;
    if (closers.find(last) != std::string_view::npos) ++depth;
  }
}

/// The unqualified type in a result of `signature_of`.
template <class Text = std::string>
constexpr Text type_in(std::string_view signature) {
  const std::size_t begin = signature.find("= ") + 2;
  const std::string_view type = signature.substr(begin, signature.rfind(']') - begin);
  Text name{};
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (type.compare(i, 2, "::") == 0) {
      drop_scope(name);
      ++i;
    } else if (type.compare(i, 2, " >") != 0) {
      name += type[i];
    }
  }
  return name;
}

template <class A>
std::string name_of() {
  return type_in(signature_of<A>());
}

}  // namespace axial::detail

// ---- <axial/rules/sentence.hpp> ----
// How a sentence gets into the message of each compiler.

/// The message of a `static_assert`. `plain` is a cause and then advice, as in "axial: the cause. The advice.". A
/// compiler that can compute messages gets `named` for the cause, with one of the following types for each `%`.
/// g++ 14 can in every dialect.
#if !defined(__NVCC__) && (__cpp_static_assert >= 202306L || (!defined(__clang__) && __GNUC__ >= 14))
// The message of a `static_assert`, put together at compile time.

namespace axial::detail {

class Sentence {
 public:
  template <class... Types>
  static constexpr Sentence of(std::string_view plain, std::string_view named) {
    const char* const signatures[] = {signature_of<Types>()...};
    const char* const* next = signatures;
    Sentence sentence;
    sentence.append("axial: ");
    for (const char letter : named) letter == '%' ? sentence.append_type(*next++) : sentence += letter;
    sentence.append(plain.substr(plain.find(". ")));
    return sentence;
  }

  constexpr const char* data() const { return text_; }
  constexpr std::size_t size() const { return size_ < room ? size_ : room; }

  // What `type_in` needs. Letters that find no room are counted, so that it can take them off again.
  constexpr bool empty() const { return size_ == 0; }
  constexpr char back() const { return size_ <= room ? text_[size_ - 1] : ' '; }
  constexpr void pop_back() { --size_; }
  constexpr void operator+=(char letter) {
    if (size_++ < room) text_[size_ - 1] = letter;
  }

 private:
  static constexpr std::size_t room = 1024;
  static constexpr std::size_t longest_type = 240;

  constexpr void append(std::string_view words) {
    for (const char letter : words) *this += letter;
  }

  /// A shape is written as `<<` prints it: `[Batch, Time]`.
  constexpr void append_type(const char* signature) {
    const auto name = type_in<Sentence>(signature);
    std::string_view type(name.data(), name.size());
    const bool is_shape = type.substr(0, 6) == "Shape<";
    if (is_shape) type = type.substr(6, type.size() - 7);
    append(is_shape ? "[" : "");
    append(type.substr(0, longest_type));
    append(type.size() > longest_type ? "..." : "");
    append(is_shape ? "]" : "");
  }

  char text_[room] = {};
  std::size_t size_ = 0;
};

}  // namespace axial::detail
#define AXIAL_SENTENCE(plain, named, ...) ::axial::detail::Sentence::of<__VA_ARGS__>(plain, named)
#else
#define AXIAL_SENTENCE(plain, named, ...) plain
#endif

/// Ends the declaration of a function that must not be called, and that type traits must not see. g++ before 15 shows
/// the sentence only as source text, so it stays on the line of the function's name. The `argument` is any of the
/// function's.
#if defined(__NVCC__)
// nvcc shows no source text for a deleted function, so there the traits do see it.
#define AXIAL_REFUSED(argument, sentence)           \
  {                                                 \
    static_assert(sizeof(argument) == 0, sentence); \
    __builtin_unreachable();                        \
  }                                                 \
  static_assert(true)
#elif defined(__clang__)
#define AXIAL_REFUSED(argument, sentence) __attribute__((diagnose_if(sizeof(argument), sentence, "error")))
#elif __GNUC__ >= 15
#define AXIAL_REFUSED(argument, sentence) = delete (sentence)
#else
#define AXIAL_REFUSED(argument, sentence) = delete
#endif

/// Marks a function whose body raises an error, and which cannot return `auto`. In a header, clangd reads only the
/// bodies of `auto` and `constexpr` functions. The mark does not promise that a call is a constant expression.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_RAISES constexpr
#else
#define AXIAL_RAISES
#endif

/// These stand around uses of the macros here, so that a pedantic compiler lets them pass.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_BEGIN_SENTENCES                                                                                     \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunknown-warning-option\"")                   \
      _Pragma("GCC diagnostic ignored \"-Wgcc-compat\"") _Pragma("GCC diagnostic ignored \"-Wc++20-extensions\"") \
          _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define AXIAL_END_SENTENCES _Pragma("GCC diagnostic pop")
#elif __GNUC__ >= 14 && !defined(__NVCC__)
#define AXIAL_BEGIN_SENTENCES _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define AXIAL_END_SENTENCES _Pragma("GCC diagnostic pop")
#else
#define AXIAL_BEGIN_SENTENCES
#define AXIAL_END_SENTENCES
#endif

// ---- <axial/rules/errors.hpp> ----
// One struct for each kind of mistake. A rule only names one; the operation instantiates it, which stops the build.
// Every struct has a program in static_tests/must_not_compile/ and a place in the list at the end.

#include <boost/mp11/set.hpp>
#include <boost/mp11/utility.hpp>
#include <type_traits>

namespace axial {

/// What an operation returns after a compile error. Every operation accepts it, so one mistake gives one message.
struct Invalid;

// clang-format off
namespace detail {

// The conditions are all false. They are there for the headline of clang and clangd, which shows their arguments.
// As variables, g++ would print those again in a note.
// NOLINTBEGIN(readability-identifier-naming): they read as the standard's traits do
template <class...> struct are_same : std::false_type {};
template <class...> struct broadcast : std::false_type {};
template <class...> struct builds : std::false_type {};
template <class...> struct converts : std::false_type {};
template <class...> struct fits : std::false_type {};
template <class...> struct has_axis : std::false_type {};
template <class...> struct has_backend : std::false_type {};
template <class...> struct has_once : std::false_type {};
template <class...> struct has_position : std::false_type {};
template <class...> struct has_role : std::false_type {};
template <class...> struct has_size : std::false_type {};
template <class...> struct have_same_axes : std::false_type {};
template <class...> struct have_same_size : std::false_type {};
template <class...> struct is_allowed : std::false_type {};
template <class...> struct is_axis : std::false_type {};
template <class...> struct is_bool : std::false_type {};
template <class...> struct is_element : std::false_type {};
template <class...> struct is_host : std::false_type {};
template <class...> struct is_index : std::false_type {};
template <class...> struct is_number : std::false_type {};
template <class...> struct is_ragged : std::false_type {};
template <class...> struct is_reflected : std::false_type {};
template <class...> struct is_scalar : std::false_type {};
template <class...> struct is_space : std::false_type {};
template <class...> struct is_tensor : std::false_type {};
template <class...> struct is_whole : std::false_type {};
template <class...> struct is_window : std::false_type {};
template <class...> struct is_writable : std::false_type {};
template <class...> struct names : std::false_type {};
// NOLINTEND(readability-identifier-naming)

}  // namespace detail

namespace errors {

// Compilers print the line of the condition, so the sentence starts on the next. CMake and the tests read it there.
AXIAL_BEGIN_SENTENCES

template <class Type>
struct NotAnAxis {
  static_assert(detail::is_axis<Type>::value || std::is_arithmetic_v<Type>, AXIAL_SENTENCE(
    "axial: this type is no axis. Make it a struct with one public base of Static<N>, Dynamic and Ragged<Parent>, and one role at most.",
    "% is no axis", Type));
  static_assert(!std::is_arithmetic_v<Type>, AXIAL_SENTENCE(
    "axial: an element type stands among the axes. Write Data<Axes...> for floats, or Tensor<T, Host, Axes...>.",
    "the element type % stands among the axes", Type));
};

template <class Axis, class InShape>
struct DuplicateAxis {
  static_assert(detail::has_once<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: an axis appears twice. Declare a struct of its own for the second, or call it Prime<Axis>.",
    "% has % twice", InShape, Axis));
};

template <class OfShape>
struct TooManyAxes {
  static_assert(detail::is_allowed<OfShape>::value, AXIAL_SENTENCE(
    "axial: a shape holds at most 12 axes. merge<Parts...>() some of them.",
    "% has more than 12 axes", OfShape));
};

template <class Type, class OfShape>
struct NotAShapePart {
  static_assert(detail::builds<Type, OfShape>::value, AXIAL_SENTENCE(
    "axial: a size must name its axis. Build a Shape from Size<A>{n}, Lengths<A>{...} and x.shape(); elements go to from_values(shape, values).",
    "% names no axis of %", Type, OfShape));
};

template <class Axis, class InShape>
struct MissingSize {
  static_assert(detail::has_size<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this axis needs a run-time size. Pass Size<Axis>{n}, or a shape that has the axis.",
    "% of % needs a run-time size", Axis, InShape));
};

template <class OfShape>
struct ValuesWithoutShape {
  static_assert(detail::has_size<OfShape>::value, AXIAL_SENTENCE(
    "axial: only one flat list can fill a tensor, and only if its axes are static. Write from_values(shape, {1, 2, 3}), or zeros(shape) if these are sizes.",
    "only one flat list can fill %, and only if its axes are static", OfShape));
};

template <class Axis, class InShape>
struct AxisNotFound {
  static_assert(detail::has_axis<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the tensor has no such axis. Name one of its axes.",
    "% has no axis %", InShape, Axis));
};

template <class Axis, class InShape>
struct NotMerged {
  static_assert(detail::has_axis<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the tensor has no such axis, but what may be its parts. If they are, join them with merge_as<Axis, Parts...>(x), outermost first; else name one of its axes.",
    "% has no axis %, but what may be its parts", InShape, Axis));
};

template <class Axis, class InShape>
struct NotSplit {
  static_assert(detail::has_axis<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the tensor has no such axis, but one of which it may be a part. Take that apart with split<Whole, Parts...>(x), or a Packed one with copy_time_unflattened(x); else name one of its axes.",
    "% has no axis %, but one of which it may be a part", InShape, Axis));
};

template <class Axis, class InShape>
struct IdsOfAnotherAxis {
  static_assert(detail::has_axis<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the ids are positions on an axis that the tensor lacks. Pass ids into one of its axes, or the tensor that these ids point into.",
    "the ids are positions on %, which % lacks", Axis, InShape));
};

template <class Axis, class InShape>
struct MissingAxis {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the argument lacks an axis that the function needs. Check which tensor you meant; only if one of its axes means the same, rename<From, To>() that.",
    "the argument % lacks %, which the function needs", InShape, Axis));
};

template <class Axis, class InShape>
struct ExtraAxis {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the argument has an axis that the function does not take. Check which tensor you meant; if it is right, select() or reduce the axis away.",
    "the argument % has %, which the function does not take", InShape, Axis));
};

template <class Axis, class InShape>
struct AxisNamedTwice {
  static_assert(detail::has_once<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the call names this axis twice. Name each axis once.",
    "the call names % of % twice", Axis, InShape));
};

template <class InShape>
struct NoAxisNamed {
  static_assert(detail::names<InShape>::value, AXIAL_SENTENCE(
    "axial: the call names no axis. Name those to work on, as in sum<Time>(x) or dot<Embed>(x, w); AllAxes names all.",
    "the call names no axis of %", InShape));
};

template <class Axis, class InShape>
struct AxisLeftOut {
  static_assert(detail::names<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the call leaves out this axis, and it needs all of them. Add the axis.",
    "the call leaves out %, and it needs all of %", Axis, InShape));
};

template <class Axis, class InShape>
struct NotRagged {
  static_assert(detail::is_ragged<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this axis has no lengths. Declare it as Ragged<Parent>, or give it a Size.",
    "% of % has no lengths", Axis, InShape));
};

template <class Position, class InShape>
struct PositionOutOfRange {
  static_assert(detail::has_position<InShape, Position>::value, AXIAL_SENTENCE(
    "axial: the shape has no such position. Use 0 to rank - 1, or -1 to -rank from the end.",
    "% has no such position", InShape));
};

template <class Role, class InShape>
struct NoAxisWithRole {
  static_assert(detail::has_role<InShape, Role>::value, AXIAL_SENTENCE(
    "axial: no axis has this role. Give one the role, or name the axis, as in copy_move_axis.",
    "no axis of % has the %", InShape, Role));
};

template <class Role, class InShape>
struct AmbiguousRole {
  static_assert(detail::has_once<InShape, Role>::value, AXIAL_SENTENCE(
    "axial: several axes have this role. Name the one you mean, as in copy_move_axis.",
    "several axes of % have the %", InShape, Role));
};

template <class Axis, class OfShape, class Target>
struct NotInTarget {
  static_assert(detail::fits<OfShape, Target, Axis>::value, AXIAL_SENTENCE(
    "axial: the target has no such axis. Check which tensors you meant, and their order in the call; if they are right, reduce or select the axis away.",
    "the target % lacks % of %", Target, Axis, OfShape));
};

template <class Axis, class OfShape, class NotInShape>
struct CannotBroadcast {
  static_assert(detail::broadcast<OfShape, NotInShape, Axis>::value, AXIAL_SENTENCE(
    "axial: no operand has every axis. Check which tensors you meant. Only if two axes mean the same, rename<From, To>() one; for all pairs, copy_compatible_to() the other.",
    "neither % nor % has every axis", NotInShape, OfShape));
};

template <class Axis, class Left, class Right>
struct LikelyProduct {
  static_assert(detail::broadcast<Left, Right, Axis>::value, AXIAL_SENTENCE(
    "axial: * multiplies entry by entry, and no operand has every axis. A matrix product sums over the shared axis: write dot<Axis>(a, b).",
    "* multiplies entry by entry, and % and % share % but not all axes", Left, Right, Axis));
};

template <class Axis, class Left, class Right>
struct ParentsDiffer {
  static_assert(detail::broadcast<Left, Right, Axis>::value, AXIAL_SENTENCE(
    "axial: the lengths of this axis vary over different parents. copy_compatible_to(x, target, unbroadcast) first.",
    "the lengths of % vary over different parents in % and %", Axis, Left, Right));
};

template <class Parent, class RaggedAxis, class InShape>
struct ParentOfRagged {
  static_assert(detail::is_allowed<InShape, Parent, RaggedAxis>::value, AXIAL_SENTENCE(
    "axial: a ragged axis has one length per entry of this axis. Keep its name, or reduce or pack the ragged axis first.",
    "in %, % has one length per entry of %", InShape, RaggedAxis, Parent));
};

template <class Axis, class InShape>
struct RaggedPartNotFirst {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: a ragged axis can only be the first part of a merge. To line up the sequences without their padding, use copy_time_flattened(); else put it first.",
    "% of % is ragged, and can only be the first part of a merge", Axis, InShape));
};

template <class From, class To>
struct StaticSizesDiffer {
  static_assert(detail::have_same_size<From, To>::value, AXIAL_SENTENCE(
    "axial: these axes cannot have the same size. Check their static sizes.",
    "% and % cannot have the same size", From, To));
};

template <class Whole, class Parts>
struct PartsDiffer {
  static_assert(detail::are_same<Whole, Parts>::value, AXIAL_SENTENCE(
    "axial: the axis holds its parts in other places, so the elements would be scrambled. Name the parts in the order of its type; transpose() afterwards for another order.",
    "% does not hold its parts where % would, so the elements would be scrambled", Whole, Parts));
};

template <class Axis, class OtherAxis>
struct CannotInferSizes {
  static_assert(detail::has_size<Axis, OtherAxis>::value, AXIAL_SENTENCE(
    "axial: split infers one size only. Pass Size<Part>{n} for one of these parts.",
    "split cannot infer the sizes of both % and %", Axis, OtherAxis));
};

template <class Axis, class InShape>
struct SliceOfStaticAxis {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: a static axis cannot change its size. Use slice<A, Begin, End>(x) or slice_as<A, To>(x, begin, end).",
    "% of % is static, and cannot change its size", Axis, InShape));
};

template <class Slice, class InShape>
struct BadStaticSlice {
  static_assert(detail::is_allowed<InShape, Slice>::value, AXIAL_SENTENCE(
    "axial: slice<A, Begin, End> needs a static axis and 0 <= Begin <= End <= size. Else use slice<A>(x, begin, end).",
    "% of % needs a static axis and 0 <= Begin <= End <= size", Slice, InShape));
};

template <class Axis, class InShape>
struct StaticAxisResized {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: a static axis cannot change its size at run time. Give the amounts as template arguments, or name a run-time axis for the result.",
    "% of % is static, and cannot change its size at run time", Axis, InShape));
};

template <class Axis, class... Amounts>
struct BadAmount {
  static_assert(detail::is_allowed<Axis, Amounts...>::value, AXIAL_SENTENCE(
    "axial: an amount for this axis is out of range. Pad, crop and tile by 0 or more, and step by 1 or more.",
    "an amount for % is out of range", Axis));
};

template <class Axis, class InShape>
struct NotSizeOne {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this axis does not have the static size 1. Name an axis that has; drop a longer one with select() or a reduction, and a run-time one with squeeze().",
    "% of % does not have the static size 1", Axis, InShape));
};

template <class Axis, class Tensors>
struct WrongCount {
  static_assert(detail::fits<Tensors, Axis>::value, AXIAL_SENTENCE(
    "axial: the number of tensors does not fit the axes. Name one axis or one for each tensor, and stack as many as a static axis holds.",
    "the number of tensors does not fit %", Axis));
};

template <class Axis, class Role>
struct WrongRole {
  static_assert(detail::has_role<Axis, Role>::value, AXIAL_SENTENCE(
    "axial: this axis has another role. Name one with the role, or use copy_add_dim_by_tag<Axis>().",
    "% lacks the role %", Axis, Role));
};

template <class Axis, class InShape>
struct PackedAxis {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this would mix the sequences of a Packed axis. Use copy_time_unflattened() first.",
    "this would mix the sequences of % in %", Axis, InShape));
};

template <class Method>
struct BadResampling {
  static_assert(detail::is_allowed<Method>::value, AXIAL_SENTENCE(
    "axial: resizing needs a method. Pass Nearest{} or Bilinear{}.",
    "% is no method of resizing", Method));
};

template <class InShape>
struct NotPacked {
  static_assert(detail::is_allowed<InShape>::value, AXIAL_SENTENCE(
    "axial: the tensor needs exactly one Packed axis. Make it with copy_time_flattened().",
    "% needs exactly one Packed axis", InShape));
};

template <class Axis, class InShape>
struct CannotPack {
  static_assert(detail::is_allowed<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: the lengths of this axis vary over more than the batch axis. select() its other parents first.",
    "in %, the lengths of % vary over more than the batch axis", InShape, Axis));
};

template <class Axis, class Queries>
struct KeyAxisInQueries {
  static_assert(detail::is_allowed<Queries, Axis>::value, AXIAL_SENTENCE(
    "axial: the queries have the key axis. Give the keys and values their own with rename<Time, Prime<Time>>(), and attend over that.",
    "the queries % have the key axis %", Queries, Axis));
};

template <class Axis, class Queries>
struct NotAQueryAxis {
  static_assert(detail::has_axis<Queries, Axis>::value, AXIAL_SENTENCE(
    "axial: causal<Query> needs an axis that only the queries have. Name their time axis.",
    "causal needs an axis that only the queries % have, and % is none", Queries, Axis));
};

template <class Option>
struct BadOption {
  static_assert(detail::is_allowed<Option>::value, AXIAL_SENTENCE(
    "axial: this is no option here, or it comes twice. attention takes causal<Query>, sliding_window(n), scale(s), bias(b), mask(m) and within_sequences.",
    "% is no option here, or comes twice", Option));
};

template <class Queries>
struct WindowNotCausal {
  static_assert(detail::is_allowed<Queries>::value, AXIAL_SENTENCE(
    "axial: a sliding window ends at each query's own position, so it needs causal<Query>. Add that, with the queries' time axis; for a window on both sides, use mask(m).",
    "a sliding window over the queries % needs causal<Query>", Queries));
};

template <class Option>
struct BadCacheOption {
  static_assert(detail::is_allowed<Option>::value, AXIAL_SENTENCE(
    "axial: this is no option of KvCache::attend. It takes sliding_window(n), scale(s), bias(b) and mask(m), and is causal by itself.",
    "% is no option of KvCache::attend", Option));
};

template <class Key, class InShape>
struct KeysNotNamed {
  static_assert(detail::has_axis<InShape, Key>::value, AXIAL_SENTENCE(
    "axial: the option lies along the queries only. Where those have Time, the cache's keys lie along Prime<Time>: give the bias or mask that axis.",
    "the option % lies along the queries only, and the keys lie along %", InShape, Key));
};

template <class Key, class Queries>
struct NotPackedAlike {
  static_assert(detail::fits<Key, Queries>::value, AXIAL_SENTENCE(
    "axial: within_sequences does not fit these axes. It needs queries along a Packed axis P, keys along Prime<P>, and no causal axis but P; a padded batch needs no such option.",
    "within_sequences does not fit the queries % and the key axis %", Queries, Key));
};

template <class Axis>
struct RaggedWeight {
  static_assert(detail::is_allowed<Axis>::value, AXIAL_SENTENCE(
    "axial: a layer's weight cannot have a ragged axis. Use dot<Axis>(x, w) instead.",
    "a layer's weight cannot have the ragged axis %", Axis));
};

template <class Type>
struct LayerFromSizes {
  static_assert(detail::is_tensor<Type>::value, AXIAL_SENTENCE(
    "axial: a layer takes its weights, not sizes. Pass tensors, or declare it without arguments and call randomize_parameters() or load_parameters().",
    "a layer takes its weights, and got %", Type));
};

template <class Given, class Needed>
struct WrongWeight {
  static_assert(detail::have_same_axes<Given, Needed>::value, AXIAL_SENTENCE(
    "axial: the weight has other axes than the layer. Pass the weight of this layer, with In and Out in either order; if those are one axis, In is called Prime<In>.",
    "the layer needs a weight with the axes %, and got %", Needed, Given));
};

template <class Given>
struct NotAWindow {
  static_assert(detail::is_window<Given>::value, AXIAL_SENTENCE(
    "axial: the call needs a window. Name Sliding<Axis, Taps, Stride, Pad>, or for a pool Windowed<Axis, Kernel, Stride, Pad>.",
    "the call needs a window, and got %", Given));
};

template <class Window>
struct BadWindow {
  static_assert(detail::is_window<Window>::value, AXIAL_SENTENCE(
    "axial: this window is impossible. It needs a static kernel size, a stride and a dilation of 1 or more, and ValidPadding, SamePadding, Padding<Before, After> or, except in conv_transpose, CeilPadding<Before, After>.",
    "% is impossible", Window));
};

template <class Axis, class Left, class Right>
struct AxesDiffer {
  static_assert(detail::have_same_axes<Left, Right, Axis>::value, AXIAL_SENTENCE(
    "axial: a loss needs the same axes on both sides, and only one has this axis. Check which tensors you meant. squeeze() an axis of size 1; rename<From, To>() only between axes that mean the same.",
    "a loss needs the same axes on both sides, and only one of % and % has %", Left, Right, Axis));
};

template <class Option>
struct BadLossOption {
  static_assert(detail::is_allowed<Option>::value, AXIAL_SENTENCE(
    "axial: this is no option of the loss. A loss takes per_entry, and one number if it has a margin, a delta or a smoothing.",
    "% is no option of this loss", Option));
};

template <class Axis>
struct OddSize {
  static_assert(detail::is_allowed<Axis>::value, AXIAL_SENTENCE(
    "axial: rope turns pairs of entries, and this axis has an odd size. Name the depth of a head, after the time axis; to turn only an even part of it, slice() that.",
    "rope turns pairs of entries, and % has an odd size", Axis));
};

template <class OfShape>
struct BadCache {
  static_assert(detail::is_allowed<OfShape>::value, AXIAL_SENTENCE(
    "axial: this is no shape of a KvCache. It needs a batch axis, a time axis that is ragged over it alone, and no other ragged axis; use Batch and Time.",
    "% is no shape of a KvCache", OfShape));
};

template <class Axis>
struct StaticCacheRows {
  static_assert(detail::is_allowed<Axis>::value, AXIAL_SENTENCE(
    "axial: this cache has a static batch axis, so no row can join or leave it. Declare it over a run-time one, such as Batch.",
    "% is static, so no row can join or leave the cache", Axis));
};

template <class Option>
struct BadSearchOption {
  static_assert(detail::is_allowed<Option>::value, AXIAL_SENTENCE(
    "axial: this is no option of beam_search, or it comes twice. It takes keep_beams and gold(labels).",
    "% is no option of beam_search, or comes twice", Option));
};

template <class Given, class Needed>
struct WrongState {
  static_assert(detail::converts<Given, Needed>::value, AXIAL_SENTENCE(
    "axial: this is no state of the layer. Pass the .state of an earlier result, or tensors in its form.",
    "% is no state of the layer", Given));
};

template <class Type>
struct NotAModel {
  static_assert(detail::is_reflected<Type>::value, AXIAL_SENTENCE(
    "axial: this type's fields are not known. Declare them with BOOST_HANA_DEFINE_STRUCT or BOOST_HANA_ADAPT_STRUCT.",
    "the fields of % are not known", Type));
};

template <class Type>
struct ConstModel {
  static_assert(detail::is_writable<Type>::value, AXIAL_SENTENCE(
    "axial: a const model cannot take parameters. Remove the const, or make a new one with load_parameters<Model>(file).",
    "the model % cannot take parameters", Type));
};

template <class Type>
struct NotAGgufValue {
  static_assert(detail::is_allowed<Type>::value, AXIAL_SENTENCE(
    "axial: a GGUF key holds no such value. Ask for bool, a number, std::string, or a std::vector of one of those.",
    "a GGUF key holds no %", Type));
};

template <class Type>
struct NotAnIndex {
  static_assert(detail::is_index<Type>::value, AXIAL_SENTENCE(
    "axial: a position must name its axis. Write Index<Axis>{i} or select<Axis>(x, i); for a tensor of integers, cast<Index<Axis>>(ids).",
    "a position must name its axis, which % does not", Type));
};

template <class OfShape, class Type>
struct NoSubscript {
  static_assert(detail::is_index<OfShape, Type>::value, AXIAL_SENTENCE(
    "axial: x[i] names no axis. Write select<Axis>(x, i), x(Index<A>{i}, Index<B>{j}) for one element, gather(x, ids), or boolean_mask<Axis>(x, mask).",
    "x[i] names no axis of %", OfShape));
};

template <class OfShape, class Type>
struct SizeByNumber {
  static_assert(detail::is_index<OfShape, Type>::value, AXIAL_SENTENCE(
    "axial: shape[i] names no axis. Write size<Axis>(x), or lengths<Axis>(x) for those of the sequences.",
    "shape[i] names no axis of %", OfShape));
};

template <class Type>
struct NotIds {
  static_assert(detail::is_index<Type>::value, AXIAL_SENTENCE(
    "axial: ids are needed, and these are floats or bools. Take argmax<Axis>(scores); a mask goes to boolean_mask<Axis>(x, mask), and probabilities to soft_cross_entropy.",
    "ids are needed, and these are of %", Type));
};

template <class Left, class Right>
struct IdsDiffer {
  static_assert(detail::are_same<Left, Right>::value, AXIAL_SENTENCE(
    "axial: these ids are positions on another axis. Pass ids into the axis that is needed, such as a search's src_beams for Beam.",
    "positions on % meet positions on %", Left, Right));
};

template <class Axis>
struct IdsAsNumbers {
  static_assert(detail::is_number<Axis>::value, AXIAL_SENTENCE(
    "axial: ids are positions, not numbers. Check which tensor you meant. gather(table, ids) looks ids up; only to compute with the positions themselves, cast<T>(ids).",
    "ids into % are positions, not numbers", Axis));
};

template <class Type>
struct NotAnElementType {
  static_assert(detail::is_element<Type>::value, AXIAL_SENTENCE(
    "axial: no tensor holds this type. Use float, double, Half, BFloat16, int32_t, int64_t, int8_t, uint8_t, bool or Index<A>; a tensor of floats is Data<Axes...>.",
    "no tensor holds %", Type));
};

template <class Left, class Right>
struct MixedElementTypes {
  static_assert(detail::are_same<Left, Right>::value, AXIAL_SENTENCE(
    "axial: the element types differ. Convert the one that holds less with cast<T>(x), such as integers or bools to float.",
    "the element types % and % differ", Left, Right));
};

template <class Type, class Needed>
struct WrongElementType {
  static_assert(detail::is_allowed<Type, Needed>::value, AXIAL_SENTENCE(
    "axial: the operation is not defined for this element type. Convert with cast<T>(x), such as integers to float for a mean, or bools to int for a count.",
    "the operation needs %, and got %", Needed, Type));
};

template <class Elements>
struct NotCallable {
  static_assert(detail::is_allowed<Elements>::value, AXIAL_SENTENCE(
    "axial: the function cannot be called with these elements. Give it one parameter for each operand, by value, and no mutable; 16-bit floats arrive as float.",
    "the function cannot be called with %", Elements));
};

template <class Space>
struct NotForDevice {
  static_assert(detail::is_allowed<Space>::value, AXIAL_SENTENCE(
    "axial: this function cannot go to the GPU. Write [=] __host__ __device__ (float x) { ... }, or a struct with such an operator(), and capture only numbers, pointers and spans.",
    "this function cannot go to %", Space));
};

template <class Type>
struct NeedsBools {
  static_assert(detail::is_bool<Type>::value, AXIAL_SENTENCE(
    "axial: the operation needs bools. Make them with a comparison, such as x != 0; a mask that is added to scores goes to bias(b), and a power is pow(x, n).",
    "the operation needs bools, and got %", Type));
};

template <class Left, class Right>
struct MixedSpaces {
  static_assert(detail::are_same<Left, Right>::value, AXIAL_SENTENCE(
    "axial: the operands are in different spaces. Move one with to<Space>(x).",
    "the operands are in % and in %", Left, Right));
};

template <class Space>
struct UnknownSpace {
  static_assert(detail::is_space<Space>::value, AXIAL_SENTENCE(
    "axial: this type is no space. Write Tensor<T, Host, Axes...> or Tensor<T, Cuda, Axes...>.",
    "% is no space", Space));
};

template <class Space>
struct NeedsCuda {
  static_assert(detail::has_backend<Space>::value, AXIAL_SENTENCE(
    "axial: operations on Cuda tensors need nvcc and <axial/cuda.cuh>. Move this code to a .cu file that includes it.",
    "operations on % tensors need nvcc and <axial/cuda.cuh>", Space));
};

template <class Space>
struct NotOnHost {
  static_assert(detail::is_host<Space>::value, AXIAL_SENTENCE(
    "axial: the elements are not in host memory. Move them with to<Host>(x), or give x.span() to a kernel.",
    "the elements are in %, not in host memory", Space));
};

template <class From, class To>
struct NoConversion {
  static_assert(detail::converts<From, To>::value, AXIAL_SENTENCE(
    "axial: the types differ in their axes. Check how the value was made; new axes need a new variable.",
    "the types differ in their axes, as % is not %", From, To));
};

template <class From, class To>
struct OrderDiffers {
  static_assert(detail::converts<From, To>::value, AXIAL_SENTENCE(
    "axial: the types differ in the order of their axes. Fix the declared type, or transpose<Axes...>() the value.",
    "the types differ in the order of their axes, % and %", From, To));
};

template <class From, class To>
struct ElementsDiffer {
  static_assert(detail::converts<From, To>::value, AXIAL_SENTENCE(
    "axial: the types differ in their elements or their space. Fix the declared type (ids are Labels<Axis, Axes...>), or use cast<T>(x) or to<Space>(x).",
    "the types differ in their elements or their space, as % is no %", From, To));
};

template <class OfShape>
struct ReadOnly {
  static_assert(detail::is_writable<OfShape>::value, AXIAL_SENTENCE(
    "axial: the target cannot be written to. Write to a tensor that is not const, or to a view of one; a merged view is always read-only.",
    "the target % cannot be written to", OfShape));
};

template <class OfShape>
struct WriteToTemporary {
  static_assert(detail::is_writable<OfShape>::value, AXIAL_SENTENCE(
    "axial: the target is a temporary copy, so the write would be lost. Keep it in a variable, or write to a view of the original, such as select() or slice(); for ids, use scatter().",
    "the target % is a temporary copy, so the write would be lost", OfShape));
};

template <class OfShape>
struct ParameterAssigned {
  static_assert(detail::is_writable<OfShape>::value, AXIAL_SENTENCE(
    "axial: = does not write through an AnyOrder. Write assign(view, value).",
    "= does not write through the AnyOrder %", OfShape));
};

template <class OfShape>
struct NotAScalar {
  static_assert(detail::is_scalar<OfShape>::value, AXIAL_SENTENCE(
    "axial: only a tensor without axes is one number. Reduce or select them, or use to_vector().",
    "a tensor with the axes % is not one number", OfShape));
};

template <class OfShape>
struct NotACondition {
  static_assert(detail::is_scalar<OfShape>::value, AXIAL_SENTENCE(
    "axial: a tensor with axes is no condition. Reduce it, as in all<AllAxes>(a == b) or any<AllAxes>(a != b); where(c, a, b) chooses for each entry.",
    "a tensor with the axes % is no condition", OfShape));
};

template <class Type>
struct NotATensor {
  static_assert(detail::is_tensor<Type>::value, AXIAL_SENTENCE(
    "axial: the operation needs a tensor or a view here. Make one with from_values(shape, values), wrap(data, shape) or full(shape, value), or eval() an expression.",
    "the operation needs a tensor or a view, and got %", Type));
};

template <class Type>
struct NumberForTensor {
  static_assert(detail::is_tensor<Type>::value, AXIAL_SENTENCE(
    "axial: the operation needs a tensor where it got a number. An axis is named by its type, as in concat<Time>(a, b) or select<Time>(x, 0); a constant is full(shape, value).",
    "the operation needs a tensor where it got %", Type));
};

template <class OfShape>
struct NotEvaluated {
  static_assert(detail::is_tensor<OfShape>::value, AXIAL_SENTENCE(
    "axial: an expression has no elements yet. Run it with eval(expression).",
    "the expression over % has no elements yet", OfShape));
};

template <class Axis, class InShape>
struct ShardedAxis {
  static_assert(detail::is_whole<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this rank has only a part of that axis, so the result would be partial. Use the dist:: form, as in dist::sum<Axis>(mesh, x), or dist::all_gather<Axis>(mesh, x) first.",
    "this rank has only a part of % in %, so the result would be partial", Axis, InShape));
};

template <class Axis, class InShape>
struct ShardedMean {
  static_assert(detail::is_whole<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this rank has only a part of the entries, so their mean would be partial. Use dist::cross_entropy(mesh, logits, labels), or pass per_entry and take dist::mean<Axes...>(mesh, losses).",
    "this rank has only a part of % in %, so the mean would be partial", Axis, InShape));
};

template <class Axis>
struct ShardedRandom {
  static_assert(detail::is_whole<Axis>::value, AXIAL_SENTENCE(
    "axial: every rank would draw the same random numbers for its part. Draw along the whole axis, and then take dist::shard<Axis>(mesh, x). A model has dist::randomize_parameters, and sample takes options for each row.",
    "every rank would draw the same random numbers for its part of %", Axis));
};

template <class Axis, class InShape>
struct ShardedLayer {
  static_assert(detail::is_whole<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: this rank has only a part of the layer's inputs or rows, so the result would be partial. Write dist::linear(mesh, layer, x) for a layer that is split by inputs, and dist::rows(mesh, layer, ids) for one split by outputs; a whole layer needs dist::all_gather<Axis>(mesh, x) first.",
    "this rank has only a part of %, so the layer's result would be partial", Axis));
};

template <class Axis>
struct ShardedFile {
  static_assert(detail::is_whole<Axis>::value, AXIAL_SENTENCE(
    "axial: a file holds whole tensors, and this rank has only a part. Use dist::load<X>(mesh, file, name), dist::load_parameters or dist::save_parameters; to save one tensor, dist::all_gather<Axis>(mesh, x) first.",
    "a file holds whole tensors, and this rank has only the part %", Axis));
};

template <class Axis>
struct ShardedNorm {
  static_assert(detail::is_whole<Axis>::value, AXIAL_SENTENCE(
    "axial: this rank has only a part of a parameter, so the norm would be partial. Use dist::clip_by_global_norm(mesh, gradient, limit), which also gives the norm.",
    "this rank has only the part % of a parameter, so the norm would be partial", Axis));
};

template <class Axis, class InShape>
struct ShardAndWhole {
  static_assert(detail::has_axis<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: a shard and its whole are different axes. Name the one that the tensor has; to make two tensors agree, cut one with dist::shard<Axis>(mesh, x), or join the other with dist::all_gather<Axis>(mesh, x).",
    "% has no axis %, but one that is split otherwise", InShape, Axis));
};

template <class From, class To>
struct ShardRenamed {
  static_assert(detail::are_same<From, To>::value, AXIAL_SENTENCE(
    "axial: a new name cannot change how an axis is split over the ranks. Call a shard dist::Shard<To, Ranks> again; only dist::shard<Axis>(mesh, x) makes one of a whole axis, and dist::all_gather<Axis>(mesh, x) the reverse.",
    "% and % are not split over the same ranks", From, To));
};

template <class Axis, class InShape>
struct InnerShard {
  static_assert(detail::is_whole<InShape, Axis>::value, AXIAL_SENTENCE(
    "axial: only the outermost part of an axis can be a shard, or the ranks' entries would alternate. Put the shard first, or dist::all_gather<Axis>(mesh, x) it.",
    "in %, the ranks' entries would alternate along %", InShape, Axis));
};

template <class Ranks, class InShape>
struct ShardedTwice {
  static_assert(detail::has_once<InShape, Ranks>::value, AXIAL_SENTENCE(
    "axial: two axes are split over the same ranks, which would hold only the diagonal blocks. Join one with dist::all_gather<Axis>(mesh, x) first, or split it over another axis of the mesh.",
    "two axes of % are split over %, which would hold only the diagonal blocks", InShape, Ranks));
};

AXIAL_END_SENTENCES
// clang-format on

}  // namespace errors

namespace detail {

template <template <class...> class... Errors>
using ErrorList = boost::mp11::mp_list<boost::mp11::mp_quote<Errors>...>;

// A list, because asking for a base class would instantiate the error.
using AllErrors = ErrorList<
    errors::NotAnAxis, errors::DuplicateAxis, errors::TooManyAxes, errors::NotAShapePart, errors::MissingSize,
    errors::ValuesWithoutShape, errors::AxisNotFound, errors::NotMerged, errors::NotSplit, errors::IdsOfAnotherAxis,
    errors::MissingAxis, errors::ExtraAxis, errors::AxisNamedTwice, errors::NoAxisNamed, errors::AxisLeftOut,
    errors::NotRagged, errors::PositionOutOfRange, errors::NoAxisWithRole, errors::AmbiguousRole, errors::NotInTarget,
    errors::CannotBroadcast, errors::LikelyProduct, errors::ParentsDiffer, errors::ParentOfRagged,
    errors::RaggedPartNotFirst, errors::StaticSizesDiffer, errors::PartsDiffer, errors::CannotInferSizes,
    errors::SliceOfStaticAxis, errors::BadStaticSlice, errors::StaticAxisResized, errors::BadAmount, errors::NotSizeOne,
    errors::WrongCount, errors::WrongRole, errors::PackedAxis, errors::BadResampling, errors::NotPacked,
    errors::CannotPack, errors::KeyAxisInQueries, errors::NotAQueryAxis, errors::BadOption, errors::BadCacheOption,
    errors::WindowNotCausal, errors::StaticCacheRows, errors::KeysNotNamed, errors::NotPackedAlike,
    errors::RaggedWeight, errors::LayerFromSizes, errors::WrongWeight, errors::NotAWindow, errors::BadWindow,
    errors::AxesDiffer, errors::BadLossOption, errors::OddSize, errors::BadCache, errors::BadSearchOption,
    errors::WrongState, errors::NotAModel, errors::ConstModel, errors::NotAnIndex, errors::NoSubscript,
    errors::SizeByNumber, errors::NotIds, errors::IdsDiffer, errors::IdsAsNumbers, errors::NotAnElementType,
    errors::MixedElementTypes, errors::WrongElementType, errors::NotCallable, errors::NotForDevice, errors::NeedsBools,
    errors::MixedSpaces, errors::UnknownSpace, errors::NeedsCuda, errors::NotOnHost, errors::NoConversion,
    errors::OrderDiffers, errors::ElementsDiffer, errors::ReadOnly, errors::WriteToTemporary, errors::ParameterAssigned,
    errors::NotAScalar, errors::NotACondition, errors::NotATensor, errors::NumberForTensor, errors::NotEvaluated,
    errors::NotAGgufValue, errors::ShardedAxis, errors::ShardedMean, errors::ShardedRandom, errors::ShardedLayer,
    errors::ShardedFile, errors::ShardedNorm, errors::ShardAndWhole, errors::ShardRenamed, errors::InnerShard,
    errors::ShardedTwice>;

/// `AXIAL_DEFINE_ERROR` declares a function of this type beside an error, where argument-dependent lookup finds it.
template <template <class...> class Error>
struct ErrorTag;

template <template <class...> class Error, class = const char*>
struct IsErrorTemplate : boost::mp11::mp_set_contains<AllErrors, boost::mp11::mp_quote<Error>> {};
template <template <class...> class Error>
struct IsErrorTemplate<Error, decltype(axial_sentence_of(static_cast<ErrorTag<Error>*>(nullptr)))> : std::true_type {};

/// The `Invalid` of operations that return a shape.
struct InvalidShape;

}  // namespace detail

/// Whether a rule rejected its input. Asking never stops the build.
template <class Rule>
inline constexpr bool is_error_v = false;
template <template <class...> class Error, class... Arguments>
inline constexpr bool is_error_v<Error<Arguments...>> = detail::IsErrorTemplate<Error>::value;
template <>
inline constexpr bool is_error_v<Invalid> = true;
template <>
inline constexpr bool is_error_v<detail::InvalidShape> = true;

}  // namespace axial

// ---- <axial/axis/axis.hpp> ----
// What an axis is: an empty struct with one base that gives its kind, and perhaps one that gives its role.

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/bind.hpp>
#include <boost/mp11/set.hpp>
#include <type_traits>
#include <utility>

namespace axial {

/// Base of an axis whose size is known at compile time.
template <int N>
struct Static {};

/// Base of an axis with one run-time size.
struct Dynamic {};

/// Base of an axis with a padded size, and one length for each entry of `Parents...`.
template <class... Parents>
struct Ragged {};

struct BatchRole {};
struct TimeRole {};
struct FeatureRole {};
struct BeamRole {};

struct Batch : Dynamic, BatchRole {};
struct Time : Ragged<Batch>, TimeRole {};
struct Beam : Dynamic, BeamRole {};
template <int N>
struct Feature : Static<N>, FeatureRole {};

namespace detail {

using namespace boost::mp11;

struct NoKind {};
struct NoRole {};

template <int N>
Static<N> kind_of(const Static<N>*);
Dynamic kind_of(const Dynamic*);
template <class... Parents>
Ragged<Parents...> kind_of(const Ragged<Parents...>*);
NoKind kind_of(...);

BatchRole role_of(const BatchRole*);
TimeRole role_of(const TimeRole*);
FeatureRole role_of(const FeatureRole*);
BeamRole role_of(const BeamRole*);
NoRole role_of(...);

// Every trait here answers for any type, so that a rule can report a type that is no axis. That includes a type with a
// private base, two kinds or two roles, for which these calls are ill formed.
template <class A, class = void>
struct Bases {
  using Kind = NoKind;
  using Role = NoRole;
};
template <class A>
struct Bases<
    A*, std::void_t<decltype(detail::kind_of(std::declval<A*>())), decltype(detail::role_of(std::declval<A*>()))>> {
  using Kind = decltype(detail::kind_of(std::declval<A*>()));
  using Role = decltype(detail::role_of(std::declval<A*>()));
};

template <class A>
using KindOf = typename Bases<std::add_pointer_t<A>>::Kind;
template <class A>
using RoleOf = typename Bases<std::add_pointer_t<A>>::Role;

template <class Kind>
inline constexpr int kind_size = -1;
template <int N>
inline constexpr int kind_size<Static<N>> = N;

template <class A>
using IsStatic = mp_bool<(kind_size<KindOf<A>> >= 0)>;
template <class A>
using IsRagged = mp_similar<KindOf<A>, Ragged<>>;
template <class A>
using IsAxis = mp_bool<IsStatic<A>::value || IsRagged<A>::value || std::is_same_v<KindOf<A>, Dynamic>>;

/// The parents that `A` was declared with.
template <class A>
using DeclaredParents = mp_rename<mp_if<IsRagged<A>, KindOf<A>, Ragged<>>, mp_list>;

}  // namespace detail

template <class A>
inline constexpr bool is_axis_v = detail::IsAxis<A>::value;
template <class A>
inline constexpr bool is_static_v = detail::IsStatic<A>::value;
template <class A>
inline constexpr bool is_ragged_v = detail::IsRagged<A>::value;
template <class A, class Role>
inline constexpr bool has_role_v = std::is_same_v<detail::RoleOf<A>, Role>;

/// The size of a static axis, and -1 for any other.
template <class A>
inline constexpr int static_size_v = detail::kind_size<detail::KindOf<A>>;

}  // namespace axial

// ---- <axial/axis/derived.hpp> ----
// Axes made from other axes. Each takes its kind and role from its parts.

#include <cstdint>

namespace axial {

/// How a window treats the ends of its axis: not at all, so that the size is `ceil(size / stride)`, or explicitly.
struct ValidPadding {};
struct SamePadding {};
template <int Before, int After>
struct Padding {};
/// `Padding`, and a last window that reaches past it, if that takes in more and starts before the sequence's end. This
/// is PyTorch's `ceil_mode`.
template <int Before, int After>
struct CeilPadding {};

namespace detail {

template <class First, class... Rest>
struct AgreedRole {
  using type = mp_if<mp_same<RoleOf<First>, RoleOf<Rest>...>, RoleOf<First>, NoRole>;
};

/// Static with `Size` when all parts are; else ragged over all their parents when one is ragged; else dynamic.
template <std::int64_t Size, class... Parts>
struct DerivedKind {
  static constexpr bool all_static = (is_static_v<Parts> && ...);
  using type = mp_cond<mp_bool<all_static>, Static<(all_static ? Size : 0)>,                                    //
                       mp_any<IsRagged<Parts>...>, mp_rename<mp_set_union<DeclaredParents<Parts>...>, Ragged>,  //
                       mp_true, Dynamic>;
};

constexpr std::int64_t affine_size(std::int64_t size, std::int64_t mul, std::int64_t add) {
  return mul * size + add > 0 ? mul * size + add : 0;
}

constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride, ValidPadding) {
  return size < reach ? 0 : (size - reach) / stride + 1;
}
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t /*reach*/, std::int64_t stride, SamePadding) {
  return (size + stride - 1) / stride;
}
template <int Before, int After>
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride,
                                     Padding<Before, After>) {
  return windowed_size(size + Before + After, reach, stride, ValidPadding{});
}

/// The plain padding that gives the windows of a `CeilPadding`, at any length. With `stride - 1` more the count rounds
/// up, and with less than `reach` no window lies wholly in it.
constexpr std::int64_t ceil_margin(std::int64_t after, std::int64_t reach, std::int64_t stride) {
  return after + stride < reach ? after + stride - 1 : reach - 1;
}
template <int Before, int After>
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride,
                                     CeilPadding<Before, After>) {
  return windowed_size(size + Before + ceil_margin(After, reach, stride), reach, stride, ValidPadding{});
}

}  // namespace detail

/// An independent axis of `A`'s kind, static size and parents: the keys of self-attention, a square weight.
template <class A>
struct Prime : detail::KindOf<A>, detail::RoleOf<A> {};

/// A size-1 stand-in for `A`: the only axis that stretches, and only to `A`.
template <class A>
struct Broadcast : Static<1>, detail::RoleOf<A> {};

/// The product of `Parts...`, the first outermost.
template <class... Parts>
struct Merged : detail::DerivedKind<(std::int64_t{1} * ... * static_size_v<Parts>), Parts...>::type,
                detail::AgreedRole<Parts...>::type {};

/// The sum of `Parts...`, in that order.
template <class... Parts>
struct Concat : detail::DerivedKind<(std::int64_t{0} + ... + static_size_v<Parts>), Parts...>::type,
                detail::AgreedRole<Parts...>::type {};

/// The positions from `Begin` up to `End` of the static axis `A`.
template <class A, int Begin, int End>
struct Sliced : Static<End - Begin>, detail::RoleOf<A> {};

/// An axis of size `max(0, Mul * size(A) + Add)`.
template <class A, int Mul, int Add>
struct Affine : detail::DerivedKind<detail::affine_size(static_size_v<A>, Mul, Add), A>::type, detail::RoleOf<A> {};

/// The positions that a window takes as it slides over `A`.
template <class A, int Kernel, int Stride = 1, class Pad = ValidPadding, int Dilation = 1>
struct Windowed
    : detail::DerivedKind<
          detail::windowed_size(static_size_v<A>, std::int64_t{Kernel - 1} * Dilation + 1, Stride, Pad{}), A>::type,
      detail::RoleOf<A> {};

/// No axis, but a window over `A` whose positions are the static axis `Taps`, as in the weight of a convolution.
template <class A, class Taps, int Stride = 1, class Pad = ValidPadding, int Dilation = 1>
struct Sliding {
  /// The axis that takes the place of `A`.
  using Out = Windowed<A, static_size_v<Taps>, Stride, Pad, Dilation>;
};

/// A window that cannot change a size or a length, so `A` keeps its name. It has the values of a `Sliding` window with
/// a stride of 1 and `SamePadding`.
template <class A, class Taps, int Dilation = 1>
struct SlidingSame {
  using Out = A;
};

/// The same with all padding before the sequence: each window ends at its own position, and sees nothing later.
template <class A, class Taps, int Dilation = 1>
struct SlidingCausal {
  using Out = A;
};

/// The valid entries of `Inner`, one sequence after another. It remembers their lengths, and stands in for both
/// of its parts as the parent of other ragged axes.
template <class Outer, class Inner>
struct Packed : Dynamic, BatchRole {};

namespace detail {

template <class A>
struct UnbroadcastImpl {
  using type = A;
};
template <class A>
struct UnbroadcastImpl<Broadcast<A>> {
  using type = A;
};

/// The axis that `A` stands for.
template <class A>
using Unbroadcast = typename UnbroadcastImpl<A>::type;

template <class A>
using IsPrime = mp_similar<Unbroadcast<A>, Prime<void>>;
template <class A>
using IsPacked = mp_similar<A, Packed<void, void>>;

template <class A, class Parent>
struct ActsAsParent : std::is_same<A, Parent> {};
template <class Outer, class Inner, class Parent>
struct ActsAsParent<Packed<Outer, Inner>, Parent>
    : mp_or<mp_contains<mp_list<Packed<Outer, Inner>, Outer, Inner>, Parent>, ActsAsParent<Outer, Parent>> {};

template <class Axes, class Parents>
struct ParentsInImpl;
template <class Axes, class... Parents>
struct ParentsInImpl<Axes, mp_list<Parents...>> {
  using type = mp_set_union<mp_list<>, mp_copy_if_q<Axes, mp_bind_back<ActsAsParent, Parents>>...>;
};

/// The axes of the list `Axes` over which the lengths of `A` vary, in the order of its declared parents.
template <class Axes, class A>
using ParentsIn = typename ParentsInImpl<Axes, DeclaredParents<A>>::type;

}  // namespace detail
}  // namespace axial

// ---- <axial/axis/selectors.hpp> ----
// Selectors name axes by what they are. A role, such as `FeatureRole`, is a selector too.

namespace axial {

struct AllAxes {};
struct AllStatic {};
/// The axes with a run-time size, ragged ones included.
struct AllDynamic {};
/// The axes with no role or with the time role.
struct Spatial {};
/// All axes but those that `Selectors...` name.
template <class... Selectors>
struct Except {};
/// One of the axes that `Selector` names. A negative `I` counts from the end.
template <class Selector, int I>
struct Nth {};

namespace detail {

template <class A>
using IsSpatial = mp_bool<has_role_v<A, NoRole> || has_role_v<A, TimeRole>>;

template <class Role>
struct HasRole {
  template <class A>
  using fn = mp_bool<has_role_v<A, Role>>;
};

template <class T>
using IsRole = mp_contains<mp_list<BatchRole, TimeRole, FeatureRole, BeamRole>, T>;

// What names nothing that is there stays in the list, where the rule that asked reports it as a missing axis.
template <class Axes, class Selector>
struct SelectedImpl {
  using type = mp_eval_if_not<IsRole<Selector>, mp_list<Selector>, mp_copy_if_q, Axes, HasRole<Selector>>;
};

/// The axes of the list `Axes` that `Selectors...` name. An axis names itself.
template <class Axes, class... Selectors>
using Selected = mp_append<mp_list<>, typename SelectedImpl<Axes, Selectors>::type...>;

template <class Axes>
struct SelectedImpl<Axes, AllAxes> {
  using type = Axes;
};
template <class Axes>
struct SelectedImpl<Axes, AllStatic> {
  using type = mp_copy_if<Axes, IsStatic>;
};
template <class Axes>
struct SelectedImpl<Axes, AllDynamic> {
  using type = mp_remove_if<Axes, IsStatic>;
};
template <class Axes>
struct SelectedImpl<Axes, Spatial> {
  using type = mp_copy_if<Axes, IsSpatial>;
};
template <class Axes, class... Selectors>
struct SelectedImpl<Axes, Except<Selectors...>> {
  using Spared = mp_unique<Selected<Axes, Selectors...>>;
  using type = mp_append<mp_set_difference<Axes, Spared>, mp_set_difference<Spared, Axes>>;
};
template <class Axes, class Selector, int I>
struct SelectedImpl<Axes, Nth<Selector, I>> {
  using Among = Selected<Axes, Selector>;
  static constexpr int count = mp_size<Among>::value;
  static constexpr int place = I < -count || I >= count ? count : (I < 0 ? I + count : I);
  using type = mp_list<mp_at_c<mp_push_back<Among, Nth<Selector, I>>, place>>;
};

}  // namespace detail
}  // namespace axial

// ---- <axial/axis/sharded.hpp> ----
// What the rules know of shards. `Shard` itself is in distributed/, so that its name reaches only those who ask for it.

namespace axial::detail {

/// A base of each axis of which the ranks along the mesh axis `Ranks` hold a part.
template <class Ranks>
struct SplitOver {};

template <class Ranks>
mp_list<Ranks> ranks_of(const SplitOver<Ranks>*);
mp_list<> ranks_of(...);

template <class A, class = void>
struct RanksOfImpl {
  using type = mp_list<>;
};
template <class A>
struct RanksOfImpl<A*, std::void_t<decltype(detail::ranks_of(std::declval<A*>()))>> {
  using type = decltype(detail::ranks_of(std::declval<A*>()));
};

template <class A>
struct Sharding : RanksOfImpl<std::add_pointer_t<A>> {};
template <class... Parts>
struct Sharding<mp_list<Parts...>> {
  using type = mp_append<mp_list<>, typename Sharding<Parts>::type...>;
};
template <class A>
struct Sharding<Prime<A>> : Sharding<A> {};
template <class... Parts>
struct Sharding<Merged<Parts...>> : Sharding<mp_list<Parts...>> {};
template <class Outer, class Inner>
struct Sharding<Packed<Outer, Inner>> : Sharding<mp_list<Outer, Inner>> {};

/// The mesh axes over which the axis `A`, or those in the list `A`, are split.
template <class A>
using RanksOf = typename Sharding<A>::type;

/// Whether this rank has only a part of `A`.
template <class A>
using IsSharded = mp_bool<!mp_empty<RanksOf<A>>::value>;

/// Specialised for `Shard`.
template <class A>
struct WholeOfImpl {
  using type = A;
};

/// The axis of which `A` is a rank's part, or else `A`.
template <class A>
using WholeOf = typename WholeOfImpl<A>::type;

template <template <class...> class Derived, class... Parts>
struct WholeOfImpl<Derived<Parts...>> {
  using type = Derived<WholeOf<Parts>...>;
};

/// Whether `A` has a shard among its parts that is not the outermost. A rank's entries then lie between those of
/// others.
template <class A>
struct HasInnerShard : mp_false {};
template <class A>
struct HasInnerShard<Prime<A>> : HasInnerShard<A> {};
template <class First, class... Rest>
struct HasInnerShard<Merged<First, Rest...>> : mp_any<HasInnerShard<First>, IsSharded<Rest>...> {};
template <class Outer, class Inner>
struct HasInnerShard<Packed<Outer, Inner>> : HasInnerShard<Merged<Outer, Inner>> {};

}  // namespace axial::detail

// ---- <axial/version.hpp> ----
// The version of the library. CMake reads it from here.

#define AXIAL_VERSION_MAJOR 0
#define AXIAL_VERSION_MINOR 2
#define AXIAL_VERSION_PATCH 0

// ---- <axial/config.hpp> ----

/// Marks a function that users' CUDA kernels may call.
#ifdef __CUDACC__
#define AXIAL_HOST_DEVICE __host__ __device__
#else
#define AXIAL_HOST_DEVICE
#endif

/// Marks a member function whose result points into its object, so that clang warns of keeping it from a temporary.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_BORROWS [[clang::lifetimebound]]
#else
#define AXIAL_BORROWS
#endif

namespace axial {

/// The most axes that a tensor may have.
inline constexpr int max_rank = 12;

namespace detail {

/// An operation ranges over the axes of all its operands together.
inline constexpr int max_joint_rank = 2 * max_rank;

}  // namespace detail
}  // namespace axial

// ---- <axial/rules/checks.hpp> ----
// The vocabulary of the rules. A check is `Ok` or names an error, and a rule is `FirstError<checks..., result>`.
// All of them are evaluated, so each must be well formed for any input, errors included.
//
// g++ expands an alias wherever a template names it, even one that is never instantiated. So the aliases that most
// operations name hide their definition in a struct, which takes a third off the time to include the library.

namespace axial {

template <class... Axes>
class Shape;

namespace detail {

struct Ok {};

template <class T>
struct PlainImpl {
  using type = std::remove_cv_t<std::remove_reference_t<T>>;
};

template <class T>
using Plain = typename PlainImpl<T>::type;

template <class Step, class... Later>
struct FirstErrorImpl {
  using type = Step;
};
template <class Step, class Next, class... Later>
struct FirstErrorImpl<Step, Next, Later...>
    : mp_if_c<is_error_v<Step>, FirstErrorImpl<Step>, FirstErrorImpl<Next, Later...>> {};

/// The first of `Steps...` that is an error, or else the last.
template <class... Steps>
using FirstError = typename FirstErrorImpl<Steps...>::type;

template <bool Holds, class Error>
using Require = mp_if_c<Holds, Ok, Error>;

template <class Culprits, template <class...> class Error, class... Context>
struct NoneOfImpl {
  using type = Ok;
};
template <class First, class... Rest, template <class...> class Error, class... Context>
struct NoneOfImpl<mp_list<First, Rest...>, Error, Context...> {
  using type = Error<First, Context...>;
};

/// `Ok` if the list `Culprits` is empty, and else `Error<its first, Context...>`.
template <class Culprits, template <class...> class Error, class... Context>
using NoneOf = typename NoneOfImpl<Culprits, Error, Context...>::type;

/// Specialised for everything that has a shape.
template <class X>
struct ShapeOfImpl {
  using type = mp_if_c<is_error_v<X>, X, errors::NotATensor<X>>;
};
template <class... Axes>
struct ShapeOfImpl<Shape<Axes...>> {
  using type = Shape<Axes...>;
};

}  // namespace detail

/// The `Shape` type of a shape, tensor or view.
template <class X>
using shape_t = typename detail::ShapeOfImpl<detail::Plain<X>>::type;

namespace detail {

/// Specialised for tensors and views.
template <class X>
struct UsableImpl : ShapeOfImpl<X> {};

/// The shape of `X`, if this file can run operations in its space.
template <class X>
using Usable = typename UsableImpl<Plain<X>>::type;

template <class S>
struct AxesOfImpl {
  using type = mp_list<>;
};
template <class... Axes>
struct AxesOfImpl<Shape<Axes...>> {
  using type = mp_list<Axes...>;
};

/// The axes of `X` as a list; none for an error.
template <class X>
using AxesOf = typename AxesOfImpl<shape_t<X>>::type;

template <class Axes>
using ToShape = mp_rename<Axes, Shape>;

/// The elements of `List` that are not in `Other`, and those that are. Either may hold repeats.
template <class List, class Other>
using Without = mp_remove_if_q<List, mp_bind_front<mp_contains, Other>>;
template <class List, class Other>
using Within = mp_copy_if_q<List, mp_bind_front<mp_contains, Other>>;

template <class List>
struct IsRepeatedIn {
  template <class A>
  using fn = mp_bool<(mp_count<List, A>::value > 1)>;
};

template <class List>
using Repeated = mp_eval_if<mp_is_set<List>, mp_list<>, mp_copy_if_q, List, IsRepeatedIn<List>>;

template <class Old, class News>
struct SpliceAt {
  template <class A>
  using fn = mp_if<std::is_same<A, Old>, News, mp_list<A>>;
};

/// `List` with the list `News` in the place of `Old`.
template <class List, class Old, class News>
using Splice = mp_apply<mp_append, mp_transform_q<SpliceAt<Old, News>, List>>;

/// The first element of `List`, or `Otherwise`.
template <class List, class Otherwise = void>
using FrontOr = mp_front<mp_push_back<List, Otherwise>>;

/// The axes that those of `S` stand for.
template <class S>
using NamesOf = mp_transform<Unbroadcast, AxesOf<S>>;

/// Whether `S` is a shape with a sharded axis. The checks of shards ask this first, so that other shapes pay little.
template <class S>
inline constexpr bool has_shards_v = false;
template <class... Axes>
inline constexpr bool has_shards_v<Shape<Axes...>> = (IsSharded<Axes>::value || ...);

template <class S, class Named, template <class...> class Error, bool = has_shards_v<S>>
struct UnshardedImpl {
  using type = Ok;
};
template <class S, class Named, template <class...> class Error>
struct UnshardedImpl<S, Named, Error, true> {
  using Shards = mp_copy_if<AxesOf<S>, IsSharded>;
  using type = NoneOf<Within<Named, mp_append<Shards, Without<mp_transform<WholeOf, Shards>, AxesOf<S>>>>, Error, S>;
};

/// Checks that no axis of the list `Named` is a shard in `S`, or the whole of which `S` has only a shard.
template <class S, class Named, template <class...> class Error = errors::ShardedAxis>
using Unsharded = typename UnshardedImpl<S, Named, Error>::type;

/// Checks that no axis of `S` is a shard, for an `Error` that takes only the axis.
template <class S, template <class...> class Error>
using NoShards = NoneOf<mp_copy_if<AxesOf<S>, IsSharded>, Error>;

template <class S, class Named, bool RefusesShards>
struct AllPresentImpl {
  using type = FirstError<S, NoneOf<Without<Named, AxesOf<S>>, errors::AxisNotFound, S>,
                          NoneOf<Repeated<Named>, errors::AxisNamedTwice, S>>;
};

template <class S, class Named>
struct AllPresentImpl<S, Named, true> {
  using type = FirstError<Unsharded<S, Named>, typename AllPresentImpl<S, Named, false>::type>;
};

/// Checks that `S` is no error and has all of each axis of the list `Named`, and that none is named twice.
template <class S, class Named>
using AllPresent = typename AllPresentImpl<S, Named, has_shards_v<S>>::type;

template <class S, class A>
using Present = AllPresent<S, mp_list<A>>;

/// The same two for an operation that is right on a rank's part of these axes, as one that only reorders them is.
template <class S, class Named>
using AllFound = typename AllPresentImpl<S, Named, false>::type;

template <class S, class A>
using Found = AllFound<S, mp_list<A>>;

template <class Axes>
using DistinctAxes =
    FirstError<NoneOf<mp_remove_if<Axes, IsAxis>, errors::NotAnAxis>,
               NoneOf<Repeated<mp_transform<Unbroadcast, Axes>>, errors::DuplicateAxis, ToShape<Axes>>>;

template <class Axes, bool = has_shards_v<ToShape<Axes>>>
struct MakeShapeImpl {
  using type = FirstError<DistinctAxes<Axes>,
                          Require<mp_size<Axes>::value <= max_rank, errors::TooManyAxes<ToShape<Axes>>>, ToShape<Axes>>;
};

template <class Axes>
struct MakeShapeImpl<Axes, true> {
  using S = typename MakeShapeImpl<Axes, false>::type;
  using type = FirstError<S, NoneOf<mp_copy_if<Axes, HasInnerShard>, errors::InnerShard, S>,
                          NoneOf<Repeated<RanksOf<Axes>>, errors::ShardedTwice, S>, S>;
};

/// The shape with the list `Axes`, if a tensor can have it.
template <class Axes>
using MakeShape = typename MakeShapeImpl<Axes>::type;

template <class Axes, class Parent>
struct IsChildOf {
  template <class A>
  using fn = mp_contains<ParentsIn<Axes, A>, Parent>;
};

/// The ragged axes of `S` whose lengths vary over `Parent`.
template <class S, class Parent>
using ChildrenOf = mp_copy_if_q<AxesOf<S>, IsChildOf<AxesOf<S>, Parent>>;

template <class S, class Parent, class Children>
using NoChildren = Require<mp_empty<Children>::value, errors::ParentOfRagged<Parent, FrontOr<Children>, S>>;

template <class S, class A>
struct ChildlessImpl {
  using type = NoChildren<S, A, ChildrenOf<S, A>>;
};

/// Checks that no lengths in `S` vary over `A`.
template <class S, class A>
using Childless = typename ChildlessImpl<S, A>::type;

template <class S, class Kept, bool = has_shards_v<S>>
struct KeepsShardedParentsImpl {
  using type = Ok;
};
template <class S, class Kept>
struct KeepsShardedParentsImpl<S, Kept, true> {
  using Parents = mp_flatten<mp_transform_q<mp_bind_front<ParentsIn, AxesOf<S>>, Within<AxesOf<S>, Kept>>>;
  using type = Unsharded<S, Without<Parents, Kept>>;
};

/// Checks that the axes of `S` in the list `Kept` lose no sharded parent. They would get this rank's longest length.
template <class S, class Kept>
using KeepsShardedParents = typename KeepsShardedParentsImpl<S, Kept>::type;

/// Checks that `To`, which takes the place of `From`, is split over the same ranks.
template <class From, class To>
using SplitAlike = Require<std::is_same_v<RanksOf<From>, RanksOf<To>>, errors::ShardRenamed<From, To>>;

template <class S, class A>
using NotPacked = Require<!IsPacked<A>::value, errors::PackedAxis<A, S>>;

template <class S, class Role>
struct WithRoleImpl {
  using All = mp_copy_if_q<AxesOf<S>, HasRole<Role>>;
  using Unprimed = mp_remove_if<All, IsPrime>;
  using Best = mp_if<mp_empty<Unprimed>, All, Unprimed>;
  using type = FirstError<S, Require<mp_size<Best>::value <= 1, errors::AmbiguousRole<Role, S>>,
                          FrontOr<Best, errors::NoAxisWithRole<Role, S>>>;
};

/// The one axis of `S` with `Role`, an unprimed one if there is any.
template <class S, class Role>
using WithRole = typename WithRoleImpl<S, Role>::type;

/// An axis, or the error that stands in its place, made safe to ask about.
template <class A>
using AxisOrVoid = mp_if_c<is_error_v<A>, void, A>;

}  // namespace detail

template <class X>
inline constexpr int rank_v = static_cast<int>(detail::mp_size<detail::AxesOf<X>>::value);

template <class X, class A>
inline constexpr bool has_axis_v = detail::mp_contains<detail::AxesOf<X>, A>::value;

/// The position of `A` in `X`. An axis that `X` lacks does not compile.
template <class X, class A>
inline constexpr int axis_position_v = static_cast<int>(detail::mp_find<detail::AxesOf<X>, A>::value +
                                                        0 * sizeof(detail::Found<shape_t<X>, A>));

}  // namespace axial

// ---- <axial/rules/broadcast.hpp> ----
// Rules for shapes that meet by name.

namespace axial::detail {

template <class Left, class Right>
struct HasCrossedParents {
  template <class A, class L = ParentsIn<AxesOf<Left>, A>, class R = ParentsIn<AxesOf<Right>, A>>
  using fn = mp_bool<!mp_empty<Without<L, R>>::value && !mp_empty<Without<R, L>>::value>;
};

/// The axes that `S` stands for and `Other` does not.
template <class S, class Other>
using Lacking = Without<NamesOf<S>, NamesOf<Other>>;

template <class Left, class Right>
struct UnmixedImpl {
  template <class A>
  using IsMatched = mp_contains<mp_transform<WholeOf, Lacking<Right, Left>>, WholeOf<A>>;
  using type = NoneOf<mp_copy_if<Lacking<Left, Right>, IsMatched>, errors::ShardAndWhole, Right>;
};

/// Checks that neither shape has a shard where the other has its whole.
template <class Left, class Right>
using Unmixed = typename UnmixedImpl<Left, Right>::type;

template <class Left, class Right, bool = has_shards_v<Left> || has_shards_v<Right>>
struct ComparableImpl {
  using type =
      NoneOf<mp_copy_if_q<Within<mp_copy_if<AxesOf<Left>, IsRagged>, AxesOf<Right>>, HasCrossedParents<Left, Right>>,
             errors::ParentsDiffer, Left, Right>;
};
template <class Left, class Right>
struct ComparableImpl<Left, Right, true> {
  using type = FirstError<Unmixed<Left, Right>, typename ComparableImpl<Left, Right, false>::type>;
};

/// Checks that the lengths of every shared axis can be compared: one side's parents contain the other's. A shard and
/// its whole would meet as different axes, and are refused.
template <class Left, class Right>
using Comparable = typename ComparableImpl<Left, Right>::type;

/// Turns `Broadcast<A>` into `A` where the list `Axes` has `A`.
template <class Axes>
struct StretchTo {
  template <class A>
  using fn = mp_if<mp_contains<Axes, Unbroadcast<A>>, Unbroadcast<A>, A>;
};

/// The axes of `Left`, stretched where `Right` asks for it, and then the new ones of `Right`. Both are lists.
template <class Left, class Right>
struct UnionImpl {
  using Stretched = mp_transform_q<StretchTo<Right>, Left>;
  using type = mp_append<Stretched, Without<mp_transform_q<StretchTo<Left>, Right>, Stretched>>;
};
template <class Left, class Right>
using Union = typename UnionImpl<Left, Right>::type;

template <class Left, class Right>
struct BroadcastImpl {
  static constexpr bool left_leads = mp_empty<Lacking<Right, Left>>::value;
  static constexpr bool right_leads = mp_empty<Lacking<Left, Right>>::value;
  using type = FirstError<
      Left, Right,
      Require<left_leads || right_leads, errors::CannotBroadcast<FrontOr<Lacking<Right, Left>>, Right, Left>>,
      Comparable<Left, Right>,
      MakeShape<mp_if_c<left_leads, Union<AxesOf<Left>, AxesOf<Right>>, Union<AxesOf<Right>, AxesOf<Left>>>>>;
};
template <class S>
struct BroadcastImpl<S, S> {
  using type = S;
};

template <class Left, class Right>
using BroadcastTwo = typename BroadcastImpl<Left, Right>::type;

template <class Left, class Right>
using HasMoreAxes = mp_bool<(rank_v<Left> > rank_v<Right>)>;

// The first shape of the highest rank leads, so that any one operand may be the one that has every axis.
template <class... Shapes>
struct ElementwiseImpl {
  using type =
      FirstError<Shapes..., mp_fold<mp_list<Shapes...>, mp_min_element<mp_reverse<mp_list<Shapes...>>, HasMoreAxes>,
                                    BroadcastTwo>>;
};

/// Checks that `Target` stands for every axis of `S`.
template <class S, class Target>
using Covered =
    FirstError<S, Target, NoneOf<Lacking<S, Target>, errors::NotInTarget, S, Target>, Comparable<S, Target>>;

template <class S, class Target>
struct FitsImpl {
  using type =
      FirstError<Covered<S, Target>,
                 NoneOf<Without<Union<AxesOf<Target>, AxesOf<S>>, AxesOf<Target>>, errors::NotInTarget, S, Target>>;
};

/// Checks that `S` stretches to `Target`, which itself stays as it is.
template <class S, class Target>
using Fits = typename FitsImpl<S, Target>::type;

template <class S>
struct KeepOrBroadcast {
  template <class A>
  using fn = mp_if_c<has_axis_v<S, A>, A, Broadcast<A>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// The shape of an elementwise result: that of the first operand that has every axis.
template <class... Shapes>
using Elementwise = typename detail::ElementwiseImpl<Shapes...>::type;

/// `Target`, if a tensor of the shape `Source` can be written into it.
template <class Target, class Source>
using Assign = detail::FirstError<detail::Fits<Source, Target>, Target>;

/// `S` in the order of `Target`, with `Broadcast<A>` for each axis that it lacks.
template <class S, class Target>
using CompatibleTo =
    detail::FirstError<detail::Covered<S, Target>,
                       detail::ToShape<detail::mp_transform_q<detail::KeepOrBroadcast<S>, detail::NamesOf<Target>>>>;

/// `S` repeated until it has the axes of `Target`.
template <class S, class Target>
using UnbroadcastTo = detail::FirstError<detail::Covered<S, Target>,
                                         detail::MakeShape<detail::Union<detail::AxesOf<Target>, detail::AxesOf<S>>>>;

}  // namespace axial::rules

// ---- <axial/rules/contract.hpp> ----
// Rules that sum axes away.

namespace axial::detail {

template <class S, class... Gone>
struct ReduceImpl {
  using Named = Selected<AxesOf<S>, Gone...>;
  using Left = FirstError<AllFound<S, Named>, Require<(sizeof...(Gone) > 0), errors::NoAxisNamed<S>>,
                          ToShape<Without<AxesOf<S>, Named>>>;
  using type = FirstError<Unsharded<S, Named>, Left>;
};

/// The shape of `rules::Reduce`, also where `Gone...` are shards.
template <class S, class... Gone>
using Dropped = typename ReduceImpl<S, Gone...>::Left;

template <class Left, class Right, class... Gone>
struct DotImpl {
  using Named = Selected<AxesOf<Left>, Gone...>;
  using Joint = Union<AxesOf<Left>, AxesOf<Right>>;
  using type = FirstError<Left, Right, typename ReduceImpl<Left, Gone...>::type, AllPresent<Right, Named>,
                          Comparable<Left, Right>, MakeShape<Without<Joint, Named>>>;
};

template <class Shapes, class... Gone>
struct DotOfManyImpl;
template <class First, class... Others, class... Gone>
struct DotOfManyImpl<mp_list<First, Others...>, Gone...> {
  using Shapes = mp_list<First, Others...>;
  using Joint = mp_fold<mp_list<AxesOf<Others>...>, AxesOf<First>, Union>;
  using Named = Selected<Joint, Gone...>;
  template <class A>
  struct InTwo {
    template <class S>
    using Has = mp_contains<AxesOf<S>, A>;
    using type =
        Require<(mp_count_if<Shapes, Has>::value > 1), errors::AxisNotFound<A, FrontOr<mp_remove_if<Shapes, Has>>>>;
  };
  template <class A>
  using IsShared = typename InTwo<A>::type;
  using type = FirstError<First, Others..., Unsharded<First, Named>, Unsharded<Others, Named>...,
                          mp_apply<FirstError, mp_push_front<mp_transform<IsShared, Named>, Ok>>,
                          NoneOf<Repeated<Named>, errors::AxisNamedTwice, First>,
                          Require<(sizeof...(Gone) > 0), errors::NoAxisNamed<First>>,
                          mp_apply<FirstError, mp_product<Comparable, Shapes, Shapes>>, MakeShape<Joint>,
                          ToShape<Without<Joint, Named>>>;
};

/// With `IsWithin`, each sequence sees only its own keys, so a rank needs no others.
template <class Q, class K, class V, class Key, class Depth, bool IsWithin = false>
struct AttentionImpl {
  using Joint = Union<Union<AxesOf<Q>, AxesOf<K>>, AxesOf<V>>;
  using Scores = ToShape<mp_remove<Union<AxesOf<Q>, AxesOf<K>>, Depth>>;
  /// The axes of one value: those of `V` that the scores lack.
  using Value = Without<mp_transform_q<StretchTo<Joint>, AxesOf<V>>, mp_transform_q<StretchTo<Joint>, AxesOf<Scores>>>;
  using Queries = mp_transform_q<StretchTo<Joint>, AxesOf<Q>>;
  using Added = mp_append<Without<Joint, mp_append<Queries, Value, mp_list<Key>>>, Value>;
  using type =
      FirstError<Q, K, V, Present<Q, Depth>, Unsharded<K, mp_if_c<IsWithin, mp_list<Depth>, mp_list<Key, Depth>>>,
                 AllFound<K, mp_list<Key, Depth>>, Found<V, Key>,
                 Require<!mp_contains<NamesOf<Q>, Key>::value, errors::KeyAxisInQueries<Key, Q>>,
                 Childless<ToShape<Joint>, Key>, Childless<ToShape<Joint>, Depth>, Comparable<Q, K>, Comparable<K, V>,
                 Comparable<Q, V>, MakeShape<Splice<Queries, Depth, Added>>>;
};

/// The name of a layer's input axis in its weight.
template <class In, class Out>
using WeightInput = mp_if<std::is_same<In, Out>, Prime<In>, In>;

}  // namespace axial::detail

namespace axial::rules {

/// The shape that is left when `Gone...` are reduced away.
template <class S, class... Gone>
using Reduce = typename detail::ReduceImpl<S, Gone...>::type;

/// `S`, if it can be normalised along `A` with gains and biases of the shapes `Parameters...`.
template <class S, class A, class... Parameters>
using Normalize = detail::FirstError<detail::Present<S, A>, detail::Fits<Parameters, S>..., S>;

/// The axes of `Left` and then the new ones of `Right`, without `Gone...`, which both must have.
template <class Left, class Right, class... Gone>
using Dot = typename detail::DotImpl<Left, Right, Gone...>::type;

/// The same for the list `Shapes` of three or more. At least two of them must have each of `Gone...`.
template <class Shapes, class... Gone>
using DotOfMany = typename detail::DotOfManyImpl<Shapes, Gone...>::type;

/// `S` without `In`, and with `Out` at the end.
template <class S, class In, class Out>
using Linear =
    detail::FirstError<detail::Present<S, In>, detail::Childless<S, In>,
                       detail::MakeShape<detail::mp_push_back<detail::mp_remove<detail::AxesOf<S>, In>, Out>>>;

/// The axes of `Q`, with those that only `K` or `V` add in the place of `Depth`.
template <class Q, class K, class V, class Key, class Depth>
using Attention = typename detail::AttentionImpl<Q, K, V, Key, Depth>::type;

}  // namespace axial::rules

// ---- <axial/rules/parts.hpp> ----
// A `Merged`, `Packed` or `Concat` axis knows its parts. These checks keep a part where its whole says that it is.

namespace axial::detail {

/// The smallest parts of `A` as a product, or as a sum if `Join` is `Concat`, outermost first.
template <template <class...> class Join, class A>
struct Leaves {
  static constexpr bool is_neutral = static_size_v<A> == (mp_similar<Join<void>, Concat<>>::value ? 0 : 1);
  using type = mp_if_c<is_neutral, mp_list<>, mp_list<A>>;
};
template <template <class...> class Join, class... Parts>
struct Leaves<Join, Join<Parts...>> {
  using type = mp_append<mp_list<>, typename Leaves<Join, Parts>::type...>;
};
template <template <class...> class Join, class A>
struct Leaves<Join, Prime<A>> {
  using Inner = typename Leaves<Join, A>::type;
  using type = mp_if<std::is_same<Inner, mp_list<A>>, mp_list<Prime<A>>, Inner>;
};
template <class Outer, class Inner>
struct Leaves<Merged, Packed<Outer, Inner>> : Leaves<Merged, Merged<Outer, Inner>> {};
template <class A, class... Same>
struct Leaves<Merged, Concat<A, A, Same...>> {
  using type = mp_if<mp_same<A, Same...>, mp_list<Static<2 + sizeof...(Same)>, A>, mp_list<Concat<A, A, Same...>>>;
};

/// The product or the sum of `sizes` from `begin` up to `end`; -1 unless all are static.
constexpr std::int64_t joined_size(bool is_sum, const int* sizes, int begin, int end) {
  std::int64_t total = is_sum ? 0 : 1;
  for (int i = begin; i < end; ++i) {
    if (sizes[i] < 0) return -1;
    total = is_sum ? total + sizes[i] : total * sizes[i];
  }
  return total;
}

/// Whether each axis that is once in both lists can stand for the same positions in both. A run-time axis may grow or
/// shrink, as when a beam joins the batch, so it must only keep its order and stay off the other end.
template <bool IsSum, class... Old, class... New>
constexpr bool keep_places(mp_list<Old...> /*old*/, mp_list<New...> /*now*/) {
  constexpr int old_count = sizeof...(Old);
  constexpr int new_count = sizeof...(New);
  constexpr int old_sizes[] = {static_size_v<Old>...};
  constexpr int new_sizes[] = {static_size_v<New>...};
  constexpr int places[] = {mp_count<mp_list<Old...>, Old>::value == 1 && mp_count<mp_list<New...>, Old>::value == 1
                                ? static_cast<int>(mp_find<mp_list<New...>, Old>::value)
                                : -1 ...};
  const auto differ = [](std::int64_t a, std::int64_t b) { return a >= 0 && b >= 0 && a != b; };
  for (int from = 0, previous = -1; from < old_count; ++from) {
    const int to = places[from];
    if (to < 0) continue;
    const bool changes_ends = (from == 0 && to == new_count - 1) || (from == old_count - 1 && to == 0);
    const bool moves =
        (from == 0) != (to == 0) || (from == old_count - 1) != (to == new_count - 1) ||
        differ(joined_size(IsSum, old_sizes, 0, from), joined_size(IsSum, new_sizes, 0, to)) ||
        differ(joined_size(IsSum, old_sizes, from + 1, old_count), joined_size(IsSum, new_sizes, to + 1, new_count));
    if (to < previous || changes_ends || (old_sizes[from] >= 0 && moves)) return false;
    previous = to;
  }
  return true;
}

template <class A>
using Unprimed = mp_front<mp_if<mp_similar<A, Prime<void>>, A, mp_list<A>>>;

template <template <class...> class Join, class Whole, class Joined, class Old = typename Leaves<Join, Whole>::type,
          bool = (mp_size<Old>::value > 1)>
struct SamePartsImpl {
  using type = Ok;
};
template <template <class...> class Join, class Whole, class Joined, class Old>
struct SamePartsImpl<Join, Whole, Joined, Old, true> {
  using New = typename Leaves<Join, Joined>::type;
  static constexpr bool is_sum = mp_similar<Join<void>, Concat<>>::value;

  static constexpr bool agree() {
    if constexpr (mp_size<New>::value < 2)
      return true;
    else
      return detail::keep_places<is_sum>(Old{}, New{}) &&
             detail::keep_places<is_sum>(mp_transform<Unprimed, Old>{}, mp_transform<Unprimed, New>{});
  }
  using type = Require<agree(), errors::PartsDiffer<Whole, Joined>>;
};

/// Checks that the axis `Whole` may be called `Joined`, which is one axis or a `Merged` or `Concat` of several.
template <class Whole, class Joined>
struct SameParts {
  using type = FirstError<typename SamePartsImpl<Merged, Whole, Joined>::type,
                          typename SamePartsImpl<Concat, Whole, Joined>::type>;
};

/// Where the static `Part` starts among the leaves of a `Concat` axis; -1 if the types do not tell.
template <class Part, class... Parts>
constexpr std::int64_t start_of_part(mp_list<Parts...> /*leaves*/) {
  using All = mp_list<Parts...>;
  constexpr int sizes[] = {static_size_v<Parts>..., 0};
  if (sizeof...(Parts) < 2 || !is_static_v<Part> || mp_count<All, Part>::value != 1) return -1;
  return joined_size(true, sizes, 0, static_cast<int>(mp_find<All, Part>::value));
}

}  // namespace axial::detail

// ---- <axial/rules/regroup.hpp> ----
// Rules that rename, split, merge and pack axes.

namespace axial::detail {

template <class... Parts>
inline constexpr std::int64_t static_factor = (std::int64_t{1} * ... * (is_static_v<Parts> ? static_size_v<Parts> : 1));

/// Whether `Whole` can have the size of the product of `Parts...`, as far as static sizes tell.
template <class Whole, class... Parts>
constexpr bool can_be_product() {
  constexpr std::int64_t factor = static_factor<Parts...>;
  if constexpr (!is_static_v<Whole>)
    return true;
  else if constexpr ((is_static_v<Parts> && ...) || factor == 0)
    return static_size_v<Whole> == factor;
  else
    return static_size_v<Whole> % factor == 0;
}

template <class... Parts>
struct ProductImpl {
  using type = Merged<Parts...>;
};
template <class Part>
struct ProductImpl<Part> {
  using type = Part;
};

/// Checks that `Old` has no children in `S`, unless its name lives on in the list `News`.
template <class S, class Old, class News>
using KeepsParents = mp_if<std::is_same<mp_list<Old>, News>, Ok, Childless<S, Old>>;

/// Checks that `Whole` is split over the ranks as its outermost part is, and that no other part is a shard.
template <class Whole, class Parts, bool = has_shards_v<ToShape<mp_push_back<Parts, Whole>>>>
struct SameShards {
  using type = Ok;
};
template <class Whole, class First, class... Rest>
struct SameShards<Whole, mp_list<First, Rest...>, true> {
  using type = FirstError<NoneOf<mp_copy_if<mp_list<Rest...>, IsSharded>, errors::InnerShard, Shape<First, Rest...>>,
                          SplitAlike<Whole, First>>;
};

template <class S, class A, class... Parts>
struct SplitImpl {
  using type = FirstError<
      Found<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>,
      typename SameShards<A, mp_list<Parts...>>::type, KeepsParents<S, A, mp_list<Parts...>>,
      Require<can_be_product<A, Parts...>(), errors::StaticSizesDiffer<A, typename ProductImpl<Parts...>::type>>,
      typename SameParts<A, typename ProductImpl<Parts...>::type>::type,
      MakeShape<Splice<AxesOf<S>, A, mp_list<Parts...>>>>;
};

/// Checks that the list `Sized` leaves at most one of the list `Parts` without a size.
template <class Parts, class Sized>
struct SplitSizesImpl {
  using Open = Without<mp_remove_if<Parts, IsStatic>, Sized>;
  using type = FirstError<AllFound<ToShape<Parts>, Sized>,
                          Require<(mp_size<Open>::value <= 1),
                                  errors::CannotInferSizes<FrontOr<Open>, FrontOr<mp_remove<Open, FrontOr<Open>>>>>>;
};

template <class S, class To, class Parts>
struct MergeImpl {
  using type = FirstError<S, errors::NoAxisNamed<S>>;
};
template <class S, class To, class First, class... Rest>
struct MergeImpl<S, To, mp_list<First, Rest...>> {
  using Parts = mp_list<First, Rest...>;
  using type =
      FirstError<AllFound<S, Parts>, typename SameShards<To, Parts>::type,
                 NoneOf<mp_copy_if<mp_list<Rest...>, IsRagged>, errors::RaggedPartNotFirst, S>, Childless<S, First>,
                 Childless<S, Rest>...,
                 Require<can_be_product<To, First, Rest...>(), errors::StaticSizesDiffer<mp_rename<Parts, Merged>, To>>,
                 typename SameParts<To, typename ProductImpl<First, Rest...>::type>::type,
                 MakeShape<mp_replace<Without<AxesOf<S>, mp_list<Rest...>>, First, To>>>;
};

template <class S>
struct FlattenTimeImpl {
  using Outer = AxisOrVoid<WithRole<S, BatchRole>>;
  using Inner = AxisOrVoid<WithRole<S, TimeRole>>;
  using type = FirstError<WithRole<S, BatchRole>, WithRole<S, TimeRole>,
                          Require<mp_empty<mp_remove<ParentsIn<AxesOf<S>, Inner>, Outer>>::value &&
                                      !IsRagged<Outer>::value && !IsPacked<Outer>::value,
                                  errors::CannotPack<Inner, S>>,
                          MakeShape<mp_push_front<Without<AxesOf<S>, mp_list<Outer, Inner>>, Packed<Outer, Inner>>>>;
};

template <class S, class Packs = mp_copy_if<AxesOf<S>, IsPacked>>
struct UnflattenTimeImpl {
  using type = FirstError<S, errors::NotPacked<S>>;
};
template <class S, class B, class T>
struct UnflattenTimeImpl<S, mp_list<Packed<B, T>>> {
  using Outer = B;
  using Inner = T;
  template <class Child>
  using VariesOverOuter = mp_bool<!mp_empty<ParentsIn<mp_list<B>, Child>>::value>;
  using type = FirstError<NoChildren<S, Packed<B, T>, mp_remove_if<ChildrenOf<S, Packed<B, T>>, VariesOverOuter>>,
                          MakeShape<Splice<AxesOf<S>, Packed<B, T>, mp_list<B, T>>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `Parts...` in the place of `A`.
template <class S, class A, class... Parts>
using Split = typename detail::SplitImpl<S, A, Parts...>::type;

/// `S` with `To` in the place of `From`: a split into one part.
template <class S, class From, class To>
using Rename = Split<S, From, To>;

/// `S` with `To` in the place of the first of `Parts...`, and without the others.
template <class S, class To, class... Parts>
using MergeAs = typename detail::MergeImpl<S, To, detail::Selected<detail::AxesOf<S>, Parts...>>::type;

template <class S, class... Parts>
using Merge = MergeAs<S, detail::mp_rename<detail::Selected<detail::AxesOf<S>, Parts...>, Merged>, Parts...>;

/// `S` with its batch and time axes packed into one, which goes first.
template <class S>
using FlattenTime = typename detail::FlattenTimeImpl<S>::type;

/// `S` with the two parts of its `Packed` axis in that axis's place.
template <class S>
using UnflattenTime = typename detail::UnflattenTimeImpl<S>::type;

}  // namespace axial::rules

// ---- <axial/rules/insert.hpp> ----
// Rules that add axes, drop them, or put stand-ins in their place.

namespace axial::detail {

/// The position after the last axis of the list `Axes` that is in the list `Some`, or `otherwise`.
template <class Axes, class Some>
constexpr int place_after(int otherwise) {
  constexpr auto from_end = mp_find_if_q<mp_reverse<Axes>, mp_bind_front<mp_contains, Some>>::value;
  return mp_empty<Some>::value ? otherwise : static_cast<int>(mp_size<Axes>::value - from_end);
}

/// Where `A` goes among the list `Axes` if nobody says.
template <class Axes, class A>
constexpr int default_place() {
  using Spatials = mp_copy_if<Axes, IsSpatial>;
  if (has_role_v<A, BatchRole>) return 0;
  if (has_role_v<A, BeamRole>) return place_after<Axes, Selected<Axes, BatchRole>>(0);
  if (has_role_v<A, FeatureRole>) return place_after<Axes, Selected<Axes, FeatureRole>>(mp_size<Axes>::value);
  const int spatial = place_after<Axes, Spatials>(mp_find_if_q<Axes, HasRole<FeatureRole>>::value);
  return is_static_v<Unbroadcast<A>> ? spatial : place_after<Axes, mp_remove_if<Spatials, IsStatic>>(spatial);
}

/// Stands for the position that `default_place` gives.
inline constexpr int by_default = 1 << 20;

template <class S, class A, int Position>
struct InsertImpl {
  static constexpr int rank = rank_v<S>;
  static constexpr bool in_range = Position == by_default || (-rank - 1 <= Position && Position <= rank);
  static constexpr int place = Position == by_default ? default_place<AxesOf<S>, A>()
                               : !in_range            ? 0
                               : Position < 0         ? Position + rank + 1
                                                      : Position;
  using type = FirstError<S, Require<is_axis_v<Unbroadcast<A>>, errors::NotAnAxis<Unbroadcast<A>>>,
                          Require<in_range, errors::PositionOutOfRange<mp_int<Position>, S>>,
                          MakeShape<mp_insert_c<AxesOf<S>, place, A>>>;
};

template <class A>
using StandIn = Broadcast<Unbroadcast<A>>;

template <class A>
using IsUnit = mp_bool<static_size_v<A> == 1>;

template <class S, class... Gone>
struct SqueezeImpl {
  using Named = mp_if_c<sizeof...(Gone) == 0, mp_copy_if<AxesOf<S>, IsUnit>, Selected<AxesOf<S>, Gone...>>;
  using type =
      FirstError<AllPresent<S, Named>, NoneOf<mp_remove_if<mp_copy_if<Named, IsStatic>, IsUnit>, errors::NotSizeOne, S>,
                 ToShape<Without<AxesOf<S>, Named>>>;
  /// The same for axes whose size of 1 is known.
  using Known = FirstError<type, NoneOf<mp_remove_if<Named, IsStatic>, errors::NotSizeOne, S>, type>;
};

template <class Axes, class A>
using WithAxis = mp_if<mp_contains<mp_transform<Unbroadcast, Axes>, Unbroadcast<A>>,
                       mp_transform_q<StretchTo<mp_list<A>>, Axes>, mp_insert_c<Axes, default_place<Axes, A>(), A>>;

template <class... Shapes>
struct CommonDataImpl {
  using Leader = mp_min_element<mp_reverse<mp_list<Shapes...>>, HasMoreAxes>;
  template <class S>
  using ComparableToAll = FirstError<Comparable<S, Shapes>...>;
  using type = FirstError<Shapes..., ComparableToAll<Shapes>...,
                          MakeShape<mp_fold<mp_append<AxesOf<Shapes>...>, AxesOf<Leader>, WithAxis>>>;
};

template <class S, class... Kept>
struct BroadcastShapeImpl {
  using Named = mp_if_c<sizeof...(Kept) == 0, Selected<AxesOf<S>, FeatureRole>, Selected<AxesOf<S>, Kept...>>;
  template <class A>
  using Replaced = mp_if<mp_contains<Named, A>, A, StandIn<A>>;
  using type =
      FirstError<AllFound<S, Named>, KeepsShardedParents<S, Named>, ToShape<mp_transform<Replaced, AxesOf<S>>>>;
};

template <class S, class... Gone>
struct ExcludeImpl {
  using Named = Selected<AxesOf<S>, Gone...>;
  using Kept = Without<AxesOf<S>, Named>;
  /// For a use that needs no lengths.
  using Sizes = FirstError<AllFound<S, Named>, ToShape<Kept>>;
  using type = FirstError<Sizes, KeepsShardedParents<S, Kept>, Sizes>;
};

/// The shape of `rules::Replace`, also where `A` or `To` is a shard.
template <class S, class A, class To>
using Substituted = FirstError<Found<S, A>, KeepsParents<S, A, mp_list<To>>, MakeShape<mp_replace<AxesOf<S>, A, To>>>;

template <class A, class Role>
using OfRole =
    Require<std::is_same_v<Role, Spatial> ? IsSpatial<A>::value : has_role_v<A, Role>, errors::WrongRole<A, Role>>;

template <class S, class... Along>
struct DiagonalImpl {
  using Named = mp_if_c<sizeof...(Along) == 0, AxesOf<S>, Selected<AxesOf<S>, Along...>>;
  template <class A>
  using Check = FirstError<Childless<S, A>, NotPacked<S, A>>;
  using type = FirstError<AllPresent<S, Named>, mp_apply<FirstError, mp_push_back<mp_transform<Check, Named>, Ok>>,
                          MakeShape<mp_append<AxesOf<S>, mp_transform<Prime, Named>>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `A` at `Position`, from `-rank - 1` to `rank`, or else at its default place.
template <class S, class A, int Position = detail::by_default>
using Insert = typename detail::InsertImpl<S, A, Position>::type;

/// The same with `Broadcast<A>`.
template <class S, class A, int Position = detail::by_default>
using AddAxis = Insert<S, detail::StandIn<A>, Position>;

/// The same, if `S` has no batch axis.
template <class S, int Position = 0>
using AddBatchAxis = detail::FirstError<
    detail::NoneOf<detail::mp_remove_if<detail::Selected<detail::AxesOf<S>, BatchRole>, detail::IsPrime>,
                   errors::DuplicateAxis, S>,
    AddAxis<S, Batch, Position>>;

/// `S` with `Beam` after its batch axis, unless it has that already.
template <class S>
using ExtendWithBeam = detail::FirstError<detail::WithRole<S, BatchRole>, detail::Unsharded<S, detail::mp_list<Beam>>,
                                          detail::MakeShape<detail::WithAxis<detail::AxesOf<S>, Beam>>>;

/// `S` without `Gone...`, which may have the size 1. With none named, without the axes of the static size 1.
template <class S, class... Gone>
using Squeeze = typename detail::SqueezeImpl<S, Gone...>::type;

/// `S` without `Gone...`.
template <class S, class... Gone>
using Exclude = typename detail::ExcludeImpl<S, Gone...>::type;

/// `S` without its one axis of `Role`.
template <class S, class Role>
using ExcludeRole =
    detail::FirstError<detail::WithRole<S, Role>, Exclude<S, detail::AxisOrVoid<detail::WithRole<S, Role>>>>;

/// `S` with `To`, of any size, in the place of `A`.
template <class S, class A, class To>
using Replace = detail::FirstError<detail::Present<S, A>, detail::SplitAlike<A, To>, detail::Substituted<S, A, To>>;

/// The first shape of the highest rank, with each axis that only the others have at its default place.
template <class... Shapes>
using CommonData = typename detail::CommonDataImpl<Shapes...>::type;

/// `S` with stand-ins for all axes but `Kept...`, which are by default the features.
template <class S, class... Kept>
using BroadcastShape = typename detail::BroadcastShapeImpl<S, Kept...>::type;

/// `S`, and then `Prime<A>` for each of `Along...`, which are by default all its axes.
template <class S, class... Along>
using Diagonal = typename detail::DiagonalImpl<S, Along...>::type;

}  // namespace axial::rules

// ---- <axial/rules/slice.hpp> ----
// Rules that take a part of an axis, by position or by ids.

namespace axial::detail {

template <class S, class A, class Ids>
struct GatherImpl {
  using Others = mp_remove<AxesOf<S>, A>;
  using Spliced =
      Splice<mp_transform_q<StretchTo<AxesOf<Ids>>, AxesOf<S>>, A,
             Without<mp_transform_q<StretchTo<Others>, AxesOf<Ids>>, mp_transform_q<StretchTo<AxesOf<Ids>>, Others>>>;
  // The lengths under `A` are gathered too, so they come to vary over every axis of the ids.
  template <class Child>
  using CanFollow = mp_empty<Without<AxesOf<Ids>, ParentsIn<Spliced, Child>>>;
  using type = FirstError<S, Ids, Present<S, A>, Comparable<ToShape<Others>, Ids>,
                          NoChildren<S, A, mp_remove_if<ChildrenOf<S, A>, CanFollow>>, MakeShape<Spliced>>;
};

template <class S, class A, class To>
struct SliceAsImpl {
  using type =
      FirstError<Present<S, A>, SplitAlike<A, To>, KeepsParents<S, A, mp_list<To>>,
                 Require<!is_static_v<A> || static_size_v<To> <= static_size_v<A>, errors::StaticSizesDiffer<A, To>>,
                 MakeShape<mp_replace<AxesOf<S>, A, To>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` without `A`.
template <class S, class A>
using Select = detail::FirstError<detail::Present<S, A>, detail::ToShape<detail::mp_remove<detail::AxesOf<S>, A>>>;

/// `S`, if `A` can take another size at run time.
template <class S, class A>
using Slice =
    detail::FirstError<detail::Present<S, A>, detail::Require<!is_static_v<A>, errors::SliceOfStaticAxis<A, S>>, S>;

/// `S` with `To` in the place of a part of `A`.
template <class S, class A, class To>
using SliceAs = typename detail::SliceAsImpl<S, A, To>::type;

/// `S` with `Sliced<A, Begin, End>` in the place of `A`.
template <class S, class A, int Begin, int End>
using StaticSlice = detail::FirstError<detail::Present<S, A>,
                                       detail::Require<0 <= Begin && Begin <= End && End <= static_size_v<A>,
                                                       errors::BadStaticSlice<Sliced<A, Begin, End>, S>>,
                                       SliceAs<S, A, Sliced<A, Begin, End>>>;

/// `S` with the axes of `Ids` in the place of `A`. Those that `S` has too are batch axes, and stay where they are.
template <class S, class A, class Ids>
using Gather = typename detail::GatherImpl<S, A, Ids>::type;

}  // namespace axial::rules

// ---- <axial/rules/resize.hpp> ----
// Rules that give an axis another size.

namespace axial::detail {

template <class A, int Mul, int Add>
struct AffineImpl {
  using type = mp_if_c<Mul == 1 && Add == 0, A, Affine<A, Mul, Add>>;
};
template <class A, int InnerMul, int InnerAdd, int Mul, int Add>
struct AffineImpl<Affine<A, InnerMul, InnerAdd>, Mul, Add> {
  using Inner = Affine<A, InnerMul, InnerAdd>;
  static constexpr int mul = Mul * InnerMul;
  static constexpr int add = Mul * InnerAdd + Add;
  // The two differ only where the inner size stops at 0, and the outer one does not stay there.
  static constexpr bool folds =
      is_static_v<A> ? affine_size(static_size_v<Inner>, Mul, Add) == affine_size(static_size_v<A>, mul, add)
                     : (InnerMul >= 0 && InnerAdd >= 0) || Mul == 0 || (Mul > 0 && Add <= 0);
  using type = mp_if_c<folds, typename AffineImpl<A, mul, add>::type, Affine<Inner, Mul, Add>>;
};

template <class S, class A, class To>
struct ResizeImpl {
  using Replaced = mp_replace<AxesOf<S>, A, To>;
  /// The axes along which the positions that are taken may differ.
  using Over = Within<mp_remove<AxesOf<S>, A>, mp_append<ParentsIn<AxesOf<S>, A>, ParentsIn<Replaced, To>>>;
  /// Checks that a size which the entries decide is the same on all ranks.
  using Counted = Unsharded<S, Without<Over, ParentsIn<Replaced, To>>>;
  using type = FirstError<rules::Replace<S, A, To>, NotPacked<S, A>, NotPacked<S, To>,
                          rules::Gather<S, A, ToShape<mp_push_back<Over, To>>>, ToShape<Replaced>>;
};

template <class S, class A>
using Resizable = FirstError<Present<S, A>, Require<!is_static_v<A>, errors::StaticAxisResized<A, S>>>;

template <class A, int Least, int... Amounts>
using AtLeast = Require<((Amounts >= Least) && ...), errors::BadAmount<A, mp_int<Amounts>...>>;

}  // namespace axial::detail

namespace axial::rules {

/// The axis of size `max(0, Mul * size(A) + Add)`: `A` itself for 1 and 0, and a single `Affine` where that keeps
/// every size.
template <class A, int Mul, int Add>
using AffineOf = typename detail::AffineImpl<A, Mul, Add>::type;

/// `S` with `To` in the place of `A`, where each sequence of `To` is made of entries of `A`.
template <class S, class A, class To>
using Resize = typename detail::ResizeImpl<S, A, To>::type;

/// The same, where the size of `To` is known only at run time.
template <class S, class A, class To = A>
using ResizeAtRunTime = detail::FirstError<Resize<S, A, To>, detail::Resizable<Resize<S, A, To>, To>,
                                           typename detail::ResizeImpl<S, A, To>::Counted, Resize<S, A, To>>;

template <class S, class A, int Before, int After>
using Pad = detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Before, After>, detail::Childless<S, A>,
                               Resize<S, A, AffineOf<A, 1, Before + After>>>;

template <class S, class A, int Before, int After>
using Crop = detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Before, After>, detail::Childless<S, A>,
                                Resize<S, A, AffineOf<A, 1, -Before - After>>>;

template <class S, class A, int Repeats>
using Tile =
    detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Repeats>, Resize<S, A, AffineOf<A, Repeats, 0>>>;

/// `S` with every `Step`th position of a part of the static axis `A`.
template <class S, class A, int Begin, int End, int Step>
using StridedSlice =
    detail::FirstError<StaticSlice<S, A, Begin, End>, detail::AtLeast<A, 1, Step>,
                       SliceAs<S, A,
                               detail::mp_if_c<(Step > 1), Windowed<Sliced<A, Begin, End>, 1, (Step > 1 ? Step : 1)>,
                                               Sliced<A, Begin, End>>>>;

/// `S` with `To` for the largest entries along `A`.
template <class S, class A, class To>
using TopK = detail::FirstError<detail::Present<S, A>, detail::Childless<S, A>, SliceAs<S, A, To>, Resize<S, A, To>>;

}  // namespace axial::rules

// ---- <axial/rules/join.hpp> ----
// Rules that join shapes along an axis, and that write entries back by id.

namespace axial::detail {

/// Checks that `S` has the axes in the list `Others` and `A`, and no more.
template <class S, class A, class Others, class First>
using HasOnly =
    FirstError<S, AllFound<S, Others>, NoneOf<Without<mp_remove<AxesOf<S>, A>, Others>, errors::NotInTarget, S, First>>;

/// Checks that the lengths under a child of `A` vary over `A` too, as they differ from part to part. So does a child's
/// size, and with it the place of a shard.
template <class S, class A>
struct JoinsChildren {
  template <class Child>
  using Check = NoChildren<S, Child, Without<ChildrenOf<S, Child>, ChildrenOf<S, A>>>;
  using type =
      mp_apply<FirstError, mp_push_back<mp_transform<Check, ChildrenOf<S, A>>, Unsharded<S, ChildrenOf<S, A>>, S>>;
};

template <class Along, class Shapes, bool = mp_size<Along>::value == mp_size<Shapes>::value>
struct JoinAxesImpl {
  using type = mp_apply<FirstError, mp_push_back<Shapes, errors::WrongCount<ToShape<Along>, mp_size<Shapes>>>>;
};
template <class... Along, class... Shapes>
struct JoinAxesImpl<mp_list<Along...>, mp_list<Shapes...>, true> {
  template <class To, class First = mp_front<mp_list<Shapes...>>, class A = mp_front<mp_list<Along...>>>
  using As = FirstError<Present<Shapes, Along>..., HasOnly<Shapes, Along, mp_remove<AxesOf<First>, A>, First>...,
                        KeepsParents<Shapes, Along, mp_list<To>>...,
                        typename JoinsChildren<rules::Replace<First, A, To>, To>::type>;
  using type = As<Concat<Along...>>;
};

template <class Along, class... Shapes>
struct JoinImpl {
  using Axes = Along;
  using To = mp_rename<Along, Concat>;
  using type = typename JoinAxesImpl<Along, mp_list<Shapes...>>::type;
};
template <class A, class... Shapes>
struct JoinImpl<mp_list<A>, Shapes...> {
  using Axes = mp_fill<mp_list<Shapes...>, A>;
  using To = mp_if_c<is_static_v<A> && (sizeof...(Shapes) > 1), mp_rename<Axes, Concat>, A>;
  using type = typename JoinAxesImpl<Axes, mp_list<Shapes...>>::template As<To>;
};

template <class A, class First, class... Rest>
struct StackImpl {
  using Result = MakeShape<mp_push_front<AxesOf<First>, A>>;
  using type = FirstError<First, Present<Result, A>, NotPacked<First, A>, HasOnly<Rest, void, AxesOf<First>, First>...,
                          typename JoinsChildren<Result, A>::type>;
};

template <class A, std::size_t Count>
using HoldsCount = Require<!is_static_v<A> || static_size_v<A> == int{Count}, errors::WrongCount<A, mp_size_t<Count>>>;

template <class S, class A, class... Parts>
using SplitInto =
    FirstError<Present<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>, rules::SliceAs<S, A, Parts>...,
               NoneOf<mp_remove_if<mp_list<Parts...>, IsStatic>, errors::MissingSize, S>,
               Require<!is_static_v<A> || static_size_v<A> == (0 + ... + static_size_v<Parts>),
                       errors::StaticSizesDiffer<A, Concat<Parts...>>>,
               typename SameParts<A, Concat<Parts...>>::type, S>;

/// Whether `B` is `A`, or what `tile` makes of it.
template <class A, class B>
struct IsTilingOf : std::is_same<A, B> {};
template <class A, class Inner, int Mul, int Add>
struct IsTilingOf<A, Affine<Inner, Mul, Add>> {
  template <class Base>
  static constexpr int factor(mp_identity<Base> /*axis*/) {
    return 1;
  }
  template <class Base, int BaseMul, int BaseAdd>
  static constexpr int factor(mp_identity<Affine<Base, BaseMul, BaseAdd>> /*axis*/) {
    return BaseMul == 0 ? 1 : BaseMul;
  }
  template <int Repeats>
  static constexpr bool repeats =
      Repeats >= 0 && std::is_same_v<rules::AffineOf<A, Repeats, 0>, Affine<Inner, Mul, Add>>;
  static constexpr bool value =
      std::is_same_v<A, Affine<Inner, Mul, Add>> || repeats<Mul> || repeats<Mul / factor(mp_identity<A>{})>;
};

template <class S, class Target>
struct SumToImpl {
  /// The axis of `S` that is summed onto `A`: itself or a tiling of it. `void` if there is none.
  template <class A>
  using From = mp_if_c<has_axis_v<S, A>, A,
                       FrontOr<mp_copy_if_q<Without<AxesOf<S>, AxesOf<Target>>, mp_bind_front<IsTilingOf, A>>>>;
  template <class A>
  using IsFound = mp_bool<!std::is_void_v<From<A>>>;
  using Kept = mp_copy_if<AxesOf<Target>, IsFound>;
  using Gone = Without<AxesOf<S>, mp_transform<From, Kept>>;
  using type =
      FirstError<S, Target, NoneOf<Without<Within<AxesOf<Target>, NamesOf<Target>>, Kept>, errors::AxisNotFound, S>,
                 Unsharded<S, Gone>, Target>;
};

}  // namespace axial::detail

namespace axial::rules {

/// The first of `Shapes...`, joined with the others. `Along` is a `Shape` that only lists axes: one, or one for each.
template <class Along, class... Shapes>
using Join = typename detail::JoinImpl<detail::AxesOf<Along>, Shapes...>::type;

/// `A`, and then the axes that all of `Shapes...` have.
template <class A, class... Shapes>
using Stack =
    detail::FirstError<typename detail::StackImpl<A, Shapes...>::type, detail::HoldsCount<A, sizeof...(Shapes)>,
                       typename detail::StackImpl<A, Shapes...>::type>;

/// `S`, if `Updates` fit what `Ids` would gather from it along `A`. Along a shard that `S` lacks, the other ranks have
/// updates for it too.
template <class S, class A, class Ids, class Updates>
using Scatter = detail::FirstError<Gather<S, A, Ids>, detail::Childless<S, A>, detail::Fits<Updates, Gather<S, A, Ids>>,
                                   detail::Unsharded<Ids, detail::Without<detail::AxesOf<Ids>, detail::AxesOf<S>>>, S>;

/// `Target`, if `S` can come from broadcasting or tiling it.
template <class S, class Target>
using SumTo = typename detail::SumToImpl<S, Target>::type;

}  // namespace axial::rules

// ---- <axial/axis/index.hpp> ----

#include <cstdint>
#include <type_traits>

namespace axial {

/// A position on the axis `A`. It addresses elements, and is the element type of ids into `A`.
template <class A>
struct Index {
  std::int64_t value = 0;

  constexpr Index() = default;
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  AXIAL_HOST_DEVICE constexpr explicit Index(Integer position) : value(static_cast<std::int64_t>(position)) {}

  AXIAL_HOST_DEVICE constexpr Index& operator++() {
    ++value;
    return *this;
  }

  AXIAL_HOST_DEVICE friend constexpr bool operator==(Index a, Index b) { return a.value == b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator!=(Index a, Index b) { return a.value != b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator<(Index a, Index b) { return a.value < b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator<=(Index a, Index b) { return a.value <= b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator>(Index a, Index b) { return a.value > b.value; }
  AXIAL_HOST_DEVICE friend constexpr bool operator>=(Index a, Index b) { return a.value >= b.value; }
};

namespace detail {

template <class T>
struct IndexedAxisImpl {
  using type = T;
};
template <class A>
struct IndexedAxisImpl<Index<A>> {
  using type = A;
};

/// `A` for an `Index<A>`; any other type as it is.
template <class T>
using IndexedAxis = typename IndexedAxisImpl<T>::type;

template <class T>
inline constexpr bool is_index_v = !std::is_same_v<IndexedAxis<T>, T>;

}  // namespace detail
}  // namespace axial

// ---- <axial/rules/construct.hpp> ----
// Rules for making a shape and for addressing what it holds.

namespace axial::detail {

template <class A>
using HasLengths = mp_bool<IsRagged<A>::value || IsPacked<A>::value>;

template <class S, class Sized, class WithLengths, class Inherited>
using Construct =
    FirstError<MakeShape<AxesOf<S>>, AllFound<S, Sized>, AllFound<S, WithLengths>,
               NoneOf<mp_remove_if<WithLengths, HasLengths>, errors::NotRagged, S>,
               NoneOf<Without<mp_remove_if<AxesOf<S>, IsStatic>, mp_append<Sized, WithLengths, Inherited>>,
                      errors::MissingSize, S>,
               S>;

template <class T>
using IsIndex = mp_bool<is_index_v<T>>;

template <class S, class Needed, class Indices>
struct AddressesImpl {
  using type = FirstError<S, NoneOf<mp_remove_if<Indices, IsIndex>, errors::NotAnIndex>,
                          AllFound<S, mp_transform<IndexedAxis, Indices>>,
                          NoneOf<Without<Needed, mp_transform<IndexedAxis, Indices>>, errors::AxisLeftOut, S>>;
};

/// Checks that the list `Indices` holds an `Index` for each of `Needed`, and none for an axis that `S` lacks.
template <class S, class Needed, class Indices>
using Addresses = typename AddressesImpl<S, Needed, Indices>::type;

}  // namespace axial::detail

namespace axial::rules {

/// `Shape<Axes...>`, if those are at most 12 different axes.
template <class... Axes>
using WellFormed = detail::MakeShape<detail::mp_list<Axes...>>;

/// What `x(indices...)` addresses: one element.
template <class S, class... Indices>
using Element = detail::FirstError<detail::Addresses<S, detail::AxesOf<S>, detail::mp_list<Indices...>>, Shape<>>;

/// What `indices<A>(x, parents...)` ranges over: one sequence.
template <class S, class A, class... Indices>
using Sequence =
    detail::FirstError<detail::Found<S, A>,
                       detail::Addresses<S, detail::ParentsIn<detail::AxesOf<S>, A>, detail::mp_list<Indices...>>,
                       Shape<A>>;

/// The shape of the lengths of `A`: those of its parents that `S` has.
template <class S, class A>
using LengthsOf = detail::FirstError<detail::Found<S, A>, detail::ToShape<detail::ParentsIn<detail::AxesOf<S>, A>>>;

/// The shape of the mask of `A`: itself and its parents, in the order of `S`.
template <class S, class A>
using SequenceMask =
    detail::FirstError<detail::Present<S, A>,
                       detail::ToShape<detail::Within<
                           detail::AxesOf<S>, detail::mp_push_back<detail::ParentsIn<detail::AxesOf<S>, A>, A>>>>;

/// `S`, if `A` can take lengths of the shape `Given`.
template <class S, class A, class Given = Shape<>>
using WithLengths =
    detail::FirstError<detail::Present<S, A>, detail::Require<is_ragged_v<A>, errors::NotRagged<A, S>>, Given,
                       detail::NoneOf<detail::Without<detail::AxesOf<Given>, detail::AxesOf<LengthsOf<S, A>>>,
                                      errors::NotInTarget, Given, LengthsOf<S, A>>,
                       S>;

}  // namespace axial::rules

// ---- <axial/rules/sequence.hpp> ----
// Rules for the parts of sequence models: slices by position, losses, recurrences and search.

namespace axial::detail {

template <class S, class A, class To, class Start>
struct SliceNdImpl {
  using Over = Union<ParentsIn<AxesOf<S>, A>, AxesOf<Start>>;
  using Ids = MakeShape<mp_push_back<Over, To>>;
  using type = FirstError<Present<S, A>, Start, Childless<S, A>, NotPacked<S, A>,
                          NoneOf<Within<AxesOf<Start>, mp_list<A>>, errors::DuplicateAxis, Start>,
                          rules::Replace<S, A, To>, rules::Gather<S, A, Ids>>;
};

template <class S, class A, class... Parts>
struct UnflattenImpl {
  using Ids = MakeShape<mp_push_back<ParentsIn<AxesOf<S>, A>, Parts...>>;
  using type = FirstError<Present<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>, Childless<S, A>,
                          NotPacked<S, A>, SplitAlike<A, Parts>..., typename SameParts<A, Merged<Parts...>>::type,
                          MakeShape<Splice<AxesOf<S>, A, mp_list<Parts...>>>>;
};

/// The axis `A` of `S`, or if `A` is a role, the one that has it.
template <class S, class A>
using AxisFor = mp_eval_if_not<IsRole<A>, FirstError<Present<S, A>, A>, WithRole, S, A>;

template <class S, class A, class In, class Hidden>
struct RecurrentImpl {
  using Along = AxisOrVoid<AxisFor<S, A>>;
  /// The axes that tell the sequences apart.
  using Sequences = Without<AxesOf<S>, mp_list<Along, In>>;
  using State = ToShape<mp_push_back<Sequences, Hidden>>;
  using type = FirstError<S, AxisFor<S, A>, AllPresent<S, mp_list<Along, In>>, Childless<S, Along>, NotPacked<S, Along>,
                          Unsharded<State, mp_list<Hidden>>, rules::Linear<S, In, Hidden>>;
};

template <class S, class A>
struct BeamSearchImpl {
  using Open = Without<AxesOf<S>, mp_push_back<Selected<AxesOf<S>, BatchRole>, Beam>>;
  using Labels = mp_if<std::is_void<A>, FrontOr<Open>, A>;
  using Others = Without<AxesOf<S>, mp_list<Beam, Broadcast<Beam>, Labels>>;
  using type = FirstError<
      S, Unsharded<S, mp_list<Beam>>, Require<!std::is_void_v<A> || mp_size<Open>::value == 1, errors::NoAxisNamed<S>>,
      AllPresent<S, mp_list<Labels>>, Childless<S, Labels>, Childless<S, Beam>,
      Require<!std::is_same_v<Labels, Beam>, errors::AxisNamedTwice<Beam, S>>, MakeShape<WithAxis<Others, Beam>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with the axes of `Start` that it lacks, and then `To`, in the place of `A`.
template <class S, class A, class To, class Start>
using SliceNd = typename detail::SliceNdImpl<S, A, To, Start>::type;

/// `S` with `Parts...`, which may all be ragged, in the place of `A`.
template <class S, class A, class... Parts>
using Unflatten = typename detail::UnflattenImpl<S, A, Parts...>::type;

/// `Left`, if `Right` has the same axes in any order.
template <class Left, class Right>
using Loss =
    detail::FirstError<Left, Right,
                       detail::NoneOf<detail::mp_append<detail::Without<detail::AxesOf<Left>, detail::AxesOf<Right>>,
                                                        detail::Without<detail::AxesOf<Right>, detail::AxesOf<Left>>>,
                                      errors::AxesDiffer, Left, Right>,
                       Left>;

/// The outputs of a recurrent layer along the axis or role `A`: `S` without `In`, and with `Hidden` at the end.
template <class S, class A, class In, class Hidden>
using Recurrent = typename detail::RecurrentImpl<S, A, In, Hidden>::type;

/// `S` without the labels `A`, and with `Beam` after its batch axis. By default they are its only other axis.
template <class S, class A = void>
using BeamSearch = typename detail::BeamSearchImpl<S, A>::type;

}  // namespace axial::rules

// ---- <axial/rules/window.hpp> ----
// Rules for windows that slide over axes.

namespace axial::detail {

/// The numbers of a window.
struct Slide {
  std::int64_t kernel;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t before;
  std::int64_t after;
  /// The end of `after` that only rounding up added. It is no padding, so no mean counts it.
  std::int64_t overhang = 0;

  constexpr std::int64_t reach() const { return (kernel - 1) * dilation + 1; }
};

/// A kernel size of 0 stands for a type that is no padding.
template <class Pad>
constexpr Slide with_padding(Slide /*slide*/, const Pad* /*pad*/) {
  return {};
}
constexpr Slide with_padding(Slide slide, const ValidPadding* /*pad*/) { return slide; }
// Neither amount depends on the size, so a sequence has the same windows in any batch.
constexpr Slide with_padding(Slide slide, const SamePadding* /*pad*/) {
  return {slide.kernel, slide.stride, slide.dilation, (slide.reach() - 1) / 2, slide.reach() / 2};
}
template <int Before, int After>
constexpr Slide with_padding(Slide slide, const Padding<Before, After>* /*pad*/) {
  return {slide.kernel, slide.stride, slide.dilation, Before, After};
}
template <int Before, int After>
constexpr Slide with_padding(Slide slide, const CeilPadding<Before, After>* /*pad*/) {
  if (After < 0) return {};
  const std::int64_t after = ceil_margin(After, slide.reach(), slide.stride);
  return {slide.kernel, slide.stride, slide.dilation, Before, after, after > After ? after - After : 0};
}

template <class Pad>
inline constexpr bool rounds_up_v = false;
template <int Before, int After>
inline constexpr bool rounds_up_v<CeilPadding<Before, After>> = true;

template <class W>
struct WindowOf {
  using Axis = W;
  using Taps = W;
  using Out = W;
  using Transposed = W;
  using Check = errors::NotAWindow<W>;
  using CheckTransposed = Check;
};

template <class A, class Positions, int Stride, class Pad, int Dilation>
struct WindowOf<Sliding<A, Positions, Stride, Pad, Dilation>> {
  using Given = Sliding<A, Positions, Stride, Pad, Dilation>;
  using Axis = A;
  using Taps = Positions;
  static constexpr Slide slide =
      detail::with_padding({static_size_v<Taps>, Stride, Dilation, 0, 0}, static_cast<const Pad*>(nullptr));
  static constexpr bool is_sound = slide.kernel > 0 && Stride > 0 && Dilation > 0 && slide.before >= 0;
  /// What a transposed convolution adds to the size times the stride.
  static constexpr int added =
      std::is_same_v<Pad, SamePadding> ? 0 : static_cast<int>(slide.reach() - Stride - slide.before - slide.after);

  using Out = mp_if_c<is_sound, typename Given::Out, A>;
  using Transposed = rules::AffineOf<A, Stride, added>;
  using Check = Require<is_sound && slide.after >= 0, errors::BadWindow<Given>>;
  using CheckTransposed = Require<is_sound && !rounds_up_v<Pad>, errors::BadWindow<Given>>;
};

/// The window `Given`, which has a stride of 1 and pads `A` by just what its reach would take off.
template <class Given, class A, class Positions, int Dilation, bool IsCausal>
struct KeepingWindow {
  using Axis = A;
  using Taps = Positions;
  static constexpr std::int64_t margin = std::int64_t{static_size_v<Taps> - 1} * Dilation;
  static constexpr std::int64_t before = IsCausal ? margin : margin / 2;
  static constexpr Slide slide{static_size_v<Taps>, 1, Dilation, before, margin - before};
  static constexpr int added = 0;

  using Out = A;
  using Transposed = A;
  using Check = Require<(slide.kernel > 0 && Dilation > 0), errors::BadWindow<Given>>;
  using CheckTransposed = Check;
};

template <class A, class Taps, int Dilation>
struct WindowOf<SlidingSame<A, Taps, Dilation>>
    : KeepingWindow<SlidingSame<A, Taps, Dilation>, A, Taps, Dilation, false> {};
template <class A, class Taps, int Dilation>
struct WindowOf<SlidingCausal<A, Taps, Dilation>>
    : KeepingWindow<SlidingCausal<A, Taps, Dilation>, A, Taps, Dilation, true> {};

/// The positions within a window whose caller names none.
template <class A, int Kernel>
struct TapsOver : Static<Kernel> {};

template <class W>
struct SlidingOfImpl {
  using type = W;
};
template <class A, int Kernel, int Stride, class Pad, int Dilation>
struct SlidingOfImpl<Windowed<A, Kernel, Stride, Pad, Dilation>> {
  using type = Sliding<A, TapsOver<A, Kernel>, Stride, Pad, Dilation>;
};

/// The window that has the axis `W` as its result.
template <class W>
using SlidingOf = typename SlidingOfImpl<W>::type;

template <class W>
using IsPlainAxis = std::is_same<typename WindowOf<W>::Axis, W>;

template <class Olds, class News>
struct RenameTo {
  template <class A>
  using fn = mp_at<mp_push_back<News, A>, mp_find<Olds, A>>;
};

/// `List` with the elements of the list `News` for those of the list `Olds`.
template <class List, class Olds, class News>
using Renamed = mp_transform_q<RenameTo<Olds, News>, List>;

template <class S, class Windows>
struct WindowsImpl;
template <class S, class... Ws>
struct WindowsImpl<S, mp_list<Ws...>> {
  using Slid = mp_list<typename WindowOf<Ws>::Axis...>;
  using Taps = mp_list<typename WindowOf<Ws>::Taps...>;
  using Outs = Renamed<AxesOf<S>, Slid, mp_list<typename WindowOf<Ws>::Out...>>;
  using Spread = Renamed<AxesOf<S>, Slid, mp_list<typename WindowOf<Ws>::Transposed...>>;
  using Slides = FirstError<AllPresent<S, Slid>, Childless<S, typename WindowOf<Ws>::Axis>...,
                            NotPacked<S, typename WindowOf<Ws>::Axis>...>;
  using Named = Require<(sizeof...(Ws) > 0), errors::NotAWindow<S>>;
  using Check = FirstError<S, Named, typename WindowOf<Ws>::Check..., Slides>;
  using CheckTransposed = FirstError<S, Named, typename WindowOf<Ws>::CheckTransposed..., Slides>;
  /// Each axis of the taps follows that of its window.
  using WithTaps =
      mp_apply<mp_append, Renamed<mp_transform<mp_list, AxesOf<S>>, mp_transform<mp_list, Slid>,
                                  mp_list<mp_list<typename WindowOf<Ws>::Out, typename WindowOf<Ws>::Taps>...>>>;
  using type = FirstError<Check, MakeShape<WithTaps>>;
};

template <class S, class Weight, class... Named>
struct ConvImpl {
  using Windows = mp_remove_if<mp_list<Named...>, IsPlainAxis>;
  using Summed = Selected<AxesOf<S>, mp_eval_if_not<IsPlainAxis<Named>, Except<AllAxes>, mp_identity_t, Named>...>;
  template <class A>
  using Input = mp_if_c<has_axis_v<Weight, Prime<A>> && !has_axis_v<S, Prime<A>>, Prime<A>, A>;
  using Inputs = mp_transform<Input, Summed>;
  /// `S` under the weight's names for the summed axes.
  using Operand = ToShape<Renamed<AxesOf<S>, Summed, Inputs>>;
  using Plan = WindowsImpl<Operand, Windows>;
  using Added = Without<Union<AxesOf<Operand>, AxesOf<Weight>>,
                        mp_append<mp_transform_q<StretchTo<AxesOf<Weight>>, AxesOf<Operand>>, typename Plan::Taps>>;

  /// The list `Axes` with the weight's own axes in the place of the first summed one, or else last.
  template <class Axes, class Kept = mp_transform_q<StretchTo<AxesOf<Weight>>, Axes>>
  using Result = mp_if<mp_empty<Inputs>, mp_append<Kept, Added>,
                       Without<Splice<Kept, FrontOr<Within<Kept, Inputs>>, Added>, Inputs>>;

  template <class A>
  using IsChildless = Childless<S, A>;
  using Operands = FirstError<AllPresent<S, Summed>, AllPresent<Weight, mp_append<Inputs, typename Plan::Taps>>,
                              mp_apply<FirstError, mp_push_back<mp_transform<IsChildless, Summed>, Ok>>,
                              NoneOf<Within<typename Plan::Slid, AxesOf<Weight>>, errors::DuplicateAxis, Weight>,
                              Comparable<Operand, Weight>>;
  using Whole = WindowsImpl<S, Windows>;
  using type = FirstError<S, Weight, typename Whole::type, Operands, MakeShape<Result<typename Plan::Outs>>>;
  /// The products of each input position, before they are added up where the windows overlap.
  using Products = MakeShape<mp_append<Without<Result<AxesOf<Operand>>, Added>, typename Plan::Taps, Added>>;
  using Transposed = FirstError<S, Weight, typename Whole::CheckTransposed, Operands, Products,
                                MakeShape<Result<typename Plan::Spread>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with the positions and then the taps of each `Sliding` window in the place of its axis.
template <class S, class... Windows>
using WindowedNd = typename detail::WindowsImpl<S, detail::mp_list<Windows...>>::type;

/// `S` with each `Windowed<A, ...>` in the place of its `A`.
template <class S, class... Windows>
using Pool = detail::FirstError<
    WindowedNd<S, detail::SlidingOf<Windows>...>,
    detail::ToShape<typename detail::WindowsImpl<S, detail::mp_list<detail::SlidingOf<Windows>...>>::Outs>>;

/// `S` with the `Out` axis of each window among `Named...`, and the new axes of `Weight` for the others.
template <class S, class Weight, class... Named>
using Conv = typename detail::ConvImpl<S, Weight, Named...>::type;

/// The same with the `Affine` axes that those windows would have come from.
template <class S, class Weight, class... Named>
using ConvTranspose = typename detail::ConvImpl<S, Weight, Named...>::Transposed;

}  // namespace axial::rules

// ---- <axial/rules/diagnosis.hpp> ----
// Chooses the error to report. A rule says what is broken; the types at hand often tell why, and so which advice is
// right. Nothing here is evaluated for a rule that holds.

namespace axial::detail {

/// Specialised for the errors that have a likelier cause. `Xs...` are the operands.
template <class Error, class... Xs>
struct DiagnosisImpl {
  using type = Error;
};

template <class Error, class... Xs>
using Diagnosis = typename DiagnosisImpl<Error, Xs...>::type;

/// Whether the sizes of two or more of `Axes...` multiply to `size`.
template <class... Axes>
constexpr bool has_factors(mp_list<Axes...> /*axes*/, std::int64_t size) {
  constexpr std::int64_t sizes[] = {static_size_v<Axes>..., 0};
  constexpr int count = int{sizeof...(Axes)} < max_rank ? int{sizeof...(Axes)} : max_rank;
  for (int chosen = 1; chosen < 1 << count; ++chosen) {
    std::int64_t product = 1;
    for (int i = 0; i < count && product <= size; ++i) {
      if ((chosen >> i & 1) != 0) product *= sizes[i] > 1 ? sizes[i] : 0;
    }
    if (size > 1 && product == size && (chosen & (chosen - 1)) != 0) return true;
  }
  return false;
}

/// The parts of a `Merged` or `Packed` axis; none for any other.
template <class A>
using PartsOf = mp_rename<mp_if_c<mp_similar<A, Merged<>>::value || IsPacked<A>::value, A, mp_list<>>, mp_list>;

/// Whether a `Whole` is likely to be made of axes in the list `Axes`, or of one that was merged under another name.
template <class Axes>
struct HasPartsIn {
  template <class Whole>
  using fn = mp_bool<detail::has_factors(mp_flatten<mp_transform<PartsOf, Axes>>{}, static_size_v<Whole>) ||
                     detail::has_factors(Axes{}, static_size_v<Whole>) ||
                     (mp_similar<Whole, Merged<>>::value && mp_empty<Without<PartsOf<Whole>, Axes>>::value)>;
};

template <class Joined, class Apart, class Otherwise>
struct IfNotMergedImpl {
  using type = FirstError<
      NoneOf<mp_copy_if_q<Lacking<Joined, Apart>, HasPartsIn<Lacking<Apart, Joined>>>, errors::NotMerged, Apart>,
      Otherwise>;
};

/// `NotMerged`, if the shape `Joined` has an axis for which `Apart` has the parts. Else `Otherwise`.
template <class Joined, class Apart, class Otherwise>
using IfNotMerged = typename IfNotMergedImpl<Joined, Apart, Otherwise>::type;

/// Whether `X` is a tensor or view of ids into `A`, with another shape than `S`.
template <class X, class A, class S>
inline constexpr bool points_into_v = false;
template <template <class...> class Holder, class T, class Space, class... Axes, class A, class S>
inline constexpr bool points_into_v<Holder<T, Space, Axes...>, A, S> =
    std::is_same_v<const T, const Index<A>> && !std::is_same_v<Shape<Axes...>, S>;

template <class A, class S, class... Xs>
struct DiagnosisImpl<errors::AxisNotFound<A, S>, Xs...> {
  using type =
      FirstError<Unmixed<Shape<A>, S>, Require<!(points_into_v<Xs, A, S> || ...), errors::IdsOfAnotherAxis<A, S>>,
                 Require<!mp_contains<mp_flatten<mp_transform<PartsOf, AxesOf<S>>>, A>::value, errors::NotSplit<A, S>>,
                 IfNotMerged<Shape<A>, S, errors::AxisNotFound<A, S>>>;
};

template <class A, class S, class Other, class... Xs>
struct DiagnosisImpl<errors::CannotBroadcast<A, S, Other>, Xs...> {
  using type =
      FirstError<Unmixed<S, Other>, IfNotMerged<S, Other, IfNotMerged<Other, S, errors::CannotBroadcast<A, S, Other>>>>;
};

template <class A, class S, class Target, class... Xs>
struct DiagnosisImpl<errors::NotInTarget<A, S, Target>, Xs...> {
  using type = FirstError<Unmixed<S, Target>, IfNotMerged<Target, S, errors::NotInTarget<A, S, Target>>>;
};

template <class A, class Left, class Right, class... Xs>
struct DiagnosisImpl<errors::AxesDiffer<A, Left, Right>, Xs...> {
  using type = FirstError<Unmixed<Left, Right>,
                          IfNotMerged<Left, Right, IfNotMerged<Right, Left, errors::AxesDiffer<A, Left, Right>>>>;
};

template <class Count, class X, class... Xs>
struct DiagnosisImpl<errors::WrongCount<Shape<>, Count>, X, Xs...> {
  using type = errors::NoAxisNamed<shape_t<X>>;
};

/// What an operation on the `Depth` of heads reports for `Error`. Naming the whole axis would compile, as one head.
template <class Error, class Depth>
struct HeadDiagnosis {
  using type = Error;
};
template <class Depth, class... Axes>
struct HeadDiagnosis<errors::AxisNotFound<Depth, Shape<Axes...>>, Depth> {
  static constexpr int depth = static_size_v<Depth> > 0 ? static_size_v<Depth> : 1;
  static constexpr bool may_be_part =
      is_static_v<Depth> && ((static_size_v<Axes> > depth && static_size_v<Axes> % depth == 0) || ...);
  using type =
      mp_if_c<may_be_part, errors::NotSplit<Depth, Shape<Axes...>>, errors::AxisNotFound<Depth, Shape<Axes...>>>;
};

/// What `*` reports for `Error`. Operands that share an axis, other than one of the batch, were meant for `dot`.
template <class Error>
struct ProductDiagnosis {
  using type = Error;
};
template <class A, class Right, class Left>
struct ProductDiagnosis<errors::CannotBroadcast<A, Right, Left>> {
  using Error = Diagnosis<errors::CannotBroadcast<A, Right, Left>>;
  using Shared = mp_remove_if_q<Within<AxesOf<Left>, AxesOf<Right>>, HasRole<BatchRole>>;
  using Likeliest = mp_append<mp_copy_if<Shared, IsStatic>, Shared>;
  using type = FirstError<Require<std::is_same_v<Error, errors::CannotBroadcast<A, Right, Left>>, Error>,
                          NoneOf<Likeliest, errors::LikelyProduct, Left, Right>, Error>;
};

}  // namespace axial::detail

// ---- <axial/rules/layout.hpp> ----
// Rules that put the same axes in another order.

namespace axial::detail {

template <class S, class A, int Position>
struct MoveAxisImpl {
  static constexpr int rank = rank_v<S>;
  static constexpr bool in_range = -rank <= Position && Position < rank;
  static constexpr int place = !in_range ? 0 : (Position < 0 ? Position + rank : Position);
  using type = FirstError<A, Found<S, A>, Require<in_range, errors::PositionOutOfRange<mp_int<Position>, S>>,
                          ToShape<mp_insert_c<mp_remove<AxesOf<S>, A>, place, A>>>;
};

/// `S` with the list `Front` first; it may hold errors.
template <class S, class Front>
using MoveToFront = mp_apply<FirstError, mp_push_back<Front, ToShape<mp_append<Front, Without<AxesOf<S>, Front>>>>>;

template <class S>
struct BtOrTbMajorImpl {
  using B = WithRole<S, BatchRole>;
  using T = WithRole<S, TimeRole>;
  using type = FirstError<B, T, MoveToFront<S, Within<AxesOf<S>, mp_list<B, T>>>>;
};

template <class S>
struct BatchSpatialMajorImpl {
  using B = WithRole<S, BatchRole>;
  using Features = mp_copy_if_q<AxesOf<S>, HasRole<FeatureRole>>;
  using Between = Without<AxesOf<S>, mp_push_back<Features, B>>;
  using type = MoveToFront<S, mp_append<mp_list<B>, mp_remove_if<Between, IsStatic>, mp_copy_if<Between, IsStatic>>>;
};

template <class S, class... Order>
struct TransposeImpl {
  using Named = Selected<AxesOf<S>, Order...>;
  using type =
      FirstError<AllFound<S, Named>, NoneOf<Without<AxesOf<S>, Named>, errors::AxisLeftOut, S>, ToShape<Named>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with `A` at `Position`, which counts from the end if it is negative.
template <class S, class A, int Position>
using MoveAxis = typename detail::MoveAxisImpl<S, A, Position>::type;

/// `S` with its one axis of `Role` at `Position`.
template <class S, class Role, int Position>
using MoveRole = MoveAxis<S, detail::WithRole<S, Role>, Position>;

/// `S` in the order `Order...`, which names every axis.
template <class S, class... Order>
using Transpose = typename detail::TransposeImpl<S, Order...>::type;

/// Batch, then feature, then the rest.
template <class S>
using BatchFeatureMajor =
    detail::MoveToFront<S, detail::mp_list<detail::WithRole<S, BatchRole>, detail::WithRole<S, FeatureRole>>>;

/// Batch and time first, in their present order.
template <class S>
using BtOrTbMajor = typename detail::BtOrTbMajorImpl<S>::type;

/// Batch, run-time axes, static axes, features; each group keeps its order.
template <class S>
using BatchSpatialMajor = typename detail::BatchSpatialMajorImpl<S>::type;

}  // namespace axial::rules

// ---- <axial/shape/layout_members.hpp> ----
// The layout copies as members, for shapes, tensors and views alike.

namespace axial {

struct UnbroadcastTag {};

/// Makes `copy_compatible_to` repeat the data along the axes that it adds.
inline constexpr UnbroadcastTag unbroadcast{};

namespace detail {

/// Whether `X` is in the `Sketch` space, or is the result of a mistake that has been reported.
template <class X>
inline constexpr bool is_sketched_v = std::is_same_v<X, Invalid>;

template <class Rule, class... Xs>
struct RaisedImpl {
  using type = mp_if_c<(is_sketched_v<Plain<Xs>> || ...), char, Diagnosis<Rule, Plain<Xs>...>>;
};

/// The type whose size an operation on `Xs...` takes: the error of `Rule`, which stops the build, but not in a
/// `Sketch`.
template <class Rule, class... Xs>
using Raised = typename RaisedImpl<Rule, Xs...>::type;

/// `x` with the shape `Rule`: a shape for a shape, a new tensor for a tensor or view. It is checked against `target`.
/// The caller takes the size of `Raised<Rule, X>`.
template <class Rule, class X, class... Target>
auto relayout(const char* operation, const X& x, const Target&... target);

/// Each member is the free function of its name, in layout_copies.hpp. They hide those of `Base`.
template <class Self, class Base = mp_list<Self>>
class LayoutMembers : public Base {
 public:
  template <class A, int Position>
  auto copy_move_axis() const {
    using Rule = rules::MoveAxis<Usable<Self>, A, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class Target>
  auto copy_compatible_to(const Target& target) const {
    using Rule = rules::CompatibleTo<Usable<Self>, shape_t<Target>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self(), target);
  }
  template <class Target>
  auto copy_compatible_to(const Target& target, UnbroadcastTag) const {
    using Rule = rules::UnbroadcastTo<Usable<Self>, shape_t<Target>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self(), target);
  }
  template <int Position>
  auto copy_with_batch_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, BatchRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <int Position>
  auto copy_with_time_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, TimeRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <int Position>
  auto copy_with_feature_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, FeatureRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  // These are templates so that a shape pays only for the rules that it is asked for.
  template <class X = Self>
  auto copy_as_batch_major() const {
    using Rule = rules::MoveRole<Usable<X>, BatchRole, 0>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_time_major() const {
    using Rule = rules::MoveRole<Usable<X>, TimeRole, 0>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_with_feature_last() const {
    using Rule = rules::MoveRole<Usable<X>, FeatureRole, -1>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_batch_feature_major() const {
    using Rule = rules::BatchFeatureMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_bt_or_tb_major() const {
    using Rule = rules::BtOrTbMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_batch_spatial_major() const {
    using Rule = rules::BatchSpatialMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace detail
}  // namespace axial

// ---- <axial/rules/usage.hpp> ----
// The error for a call that fits no form of its operation. Unlike in errors.hpp, each operation has its own sentence.

namespace axial {
namespace errors {

/// `Operation` is a tag in `detail::op`, and `Of` the shape of the first argument, or else its type.
template <class Operation, class Of>
struct BadCall;

}  // namespace errors

// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  namespace detail::op { struct name##_tag; } \
  template <class Of> \
  struct errors::BadCall<detail::op::name##_tag, Of> { \
    static_assert(!sizeof(Of*), \
                  AXIAL_SENTENCE("axial: these arguments do not fit " #name ". Write " usage "; axes are types, never numbers.", \
                                 "these arguments do not fit " #name " of %", Of)); \
  };
// clang-format on

AXIAL_BEGIN_SENTENCES
// How each operation is called, for the answer to a call that does not fit. The first field is one of these:
//   core     a function of <axial/core.hpp>
//   maker    one that starts from a shape, for which users may write numbers
//   more     a function of <axial/axial.hpp>
//   serving  a function of <axial/nn.hpp>

AXIAL_USAGE(core, size, "size<Axis>(x)")
AXIAL_USAGE(core, lengths, "lengths<Axis>(x)")
AXIAL_USAGE(core, indices, "indices<Axis>(x, parents...)")
AXIAL_USAGE(core, item, "item(x)")
AXIAL_USAGE(core, to_vector, "to_vector(x)")
AXIAL_USAGE(core, to, "to<Space>(x), or cast<T>(x) for another element type")
AXIAL_USAGE(core, get_description, "get_description(x)")

AXIAL_USAGE(maker, zeros, "zeros(shape), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, ones, "ones(shape), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, full, "full(shape, value), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, from_values, "from_values(shape, {1, 2, 3}), with one flat list")
AXIAL_USAGE(maker, iota, "iota<Axis>(shape)")
AXIAL_USAGE(maker, random_normal, "random_normal(shape, seed)")
AXIAL_USAGE(maker, random_uniform, "random_uniform(shape, seed, low, high)")
AXIAL_USAGE(maker, wrap, "wrap(pointer, shape)")

AXIAL_USAGE(core, zeros_like, "zeros_like(x)")
AXIAL_USAGE(core, ones_like, "ones_like(x)")
AXIAL_USAGE(core, full_like, "full_like(x, value)")

AXIAL_USAGE(core, copy_move_axis, "copy_move_axis<Axis, Position>(x)")
AXIAL_USAGE(core, copy_compatible_to, "copy_compatible_to(x, target)")
AXIAL_USAGE(core, copy_with_batch_dim_axis, "copy_with_batch_dim_axis<Position>(x)")
AXIAL_USAGE(core, copy_with_time_dim_axis, "copy_with_time_dim_axis<Position>(x)")
AXIAL_USAGE(core, copy_with_feature_dim_axis, "copy_with_feature_dim_axis<Position>(x)")

AXIAL_USAGE(core, copy_as_batch_major, "copy_as_batch_major(x)")
AXIAL_USAGE(core, copy_as_time_major, "copy_as_time_major(x)")
AXIAL_USAGE(core, copy_with_feature_last, "copy_with_feature_last(x)")
AXIAL_USAGE(core, copy_as_batch_feature_major, "copy_as_batch_feature_major(x)")
AXIAL_USAGE(core, copy_as_bt_or_tb_major, "copy_as_bt_or_tb_major(x)")
AXIAL_USAGE(core, copy_as_batch_spatial_major, "copy_as_batch_spatial_major(x)")

AXIAL_USAGE(core, copy_add_dim_by_tag, "copy_add_dim_by_tag<Axis>(x)")
AXIAL_USAGE(core, copy_add_batch_dim, "copy_add_batch_dim<Position>(x)")
AXIAL_USAGE(core, copy_add_spatial_dim, "copy_add_spatial_dim<Axis>(x)")
AXIAL_USAGE(core, copy_add_feature_dim, "copy_add_feature_dim<Axis>(x)")
AXIAL_USAGE(core, copy_squeeze_axes, "copy_squeeze_axes<Axes...>(x)")
AXIAL_USAGE(core, copy_extend_with_beam, "copy_extend_with_beam(x, Size<Beam>{n})")
AXIAL_USAGE(core, copy_split_feature_dim, "copy_split_feature_dim<Parts...>(x)")

AXIAL_USAGE(more, copy_template, "copy_template(x)")
AXIAL_USAGE(more, copy_template_excluding_axis, "copy_template_excluding_axis<Axes...>(x)")
AXIAL_USAGE(more, copy_template_excluding_spatial_dim, "copy_template_excluding_spatial_dim<Number>(x)")
AXIAL_USAGE(more, copy_template_excluding_time_dim, "copy_template_excluding_time_dim(x)")
AXIAL_USAGE(more, copy_template_adding_time_dim, "copy_template_adding_time_dim<Position>(x, Size<Time>{n})")
AXIAL_USAGE(more, copy_template_replace_dim, "copy_template_replace_dim<Axis, To>(x)")
AXIAL_USAGE(more, get_common_data, "get_common_data(a, b)")
AXIAL_USAGE(more, get_bc_shape, "get_bc_shape<Kept...>(x)")
AXIAL_USAGE(more, get_bc_spatial_batch_shape, "get_bc_spatial_batch_shape(x)")

AXIAL_USAGE(core, transpose, "transpose<Axes...>(x), with all axes in their new order")
AXIAL_USAGE(core, rename, "rename<From, To>(x)")
AXIAL_USAGE(core, split, "split<Whole, Parts...>(x), or split_into<Axis>(x, count) for a list of slices")
AXIAL_USAGE(core, merge, "merge<Parts...>(x)")
AXIAL_USAGE(core, merge_as, "merge_as<Whole, Parts...>(x)")
AXIAL_USAGE(more, squeeze, "squeeze<Axes...>(x)")
AXIAL_USAGE(more, expand_dims, "expand_dims<Axis>(x)")

AXIAL_USAGE(core, select, "select<Axis>(x, position)")
AXIAL_USAGE(core, slice, "slice<Axis>(x, begin, end), or slice<Axis, Begin, End>(x) for a static axis")
AXIAL_USAGE(core, slice_as, "slice_as<Axis, To>(x, begin, end)")
AXIAL_USAGE(core, last, "last<Axis>(x)")
AXIAL_USAGE(more, crop, "crop<Axis, Before, After>(x)")
AXIAL_USAGE(more, unstack, "unstack<Axis>(x)")
AXIAL_USAGE(more, split_into, "split_into<Axis>(x, count)")

AXIAL_USAGE(more, concat, "concat<Axis>(a, b)")
AXIAL_USAGE(more, stack, "stack<NewAxis>(a, b)")
AXIAL_USAGE(more, reverse, "reverse<Axis>(x)")
AXIAL_USAGE(more, tile, "tile<Axis>(x, repeats)")
AXIAL_USAGE(more, pad, "pad<Axis>(x, before, after)")
AXIAL_USAGE(more, sum_to, "sum_to(x, target)")

AXIAL_USAGE(core, lazy, "lazy(x)")
AXIAL_USAGE(core, eval, "eval(expression)")
AXIAL_USAGE(core, cast, "cast<T>(x)")
AXIAL_USAGE(core, where, "where(condition, a, b), or nonzero<To>(condition) for positions")
AXIAL_USAGE(core, clip, "clip(x, low, high)")
AXIAL_USAGE(core, minimum, "minimum(a, b)")
AXIAL_USAGE(core, maximum, "maximum(a, b)")
AXIAL_USAGE(core, pow, "pow(x, exponent)")
AXIAL_USAGE(core, abs, "abs(x)")
AXIAL_USAGE(core, round, "round(x)")
AXIAL_USAGE(core, floor, "floor(x)")
AXIAL_USAGE(core, ceil, "ceil(x)")
AXIAL_USAGE(core, sign, "sign(x)")
AXIAL_USAGE(core, exp, "exp(x)")
AXIAL_USAGE(core, log, "log(x)")
AXIAL_USAGE(core, expm1, "expm1(x)")
AXIAL_USAGE(core, log1p, "log1p(x)")
AXIAL_USAGE(core, sqrt, "sqrt(x)")
AXIAL_USAGE(core, rsqrt, "rsqrt(x)")
AXIAL_USAGE(core, sin, "sin(x)")
AXIAL_USAGE(core, cos, "cos(x)")
AXIAL_USAGE(core, tanh, "tanh(x)")
AXIAL_USAGE(core, erf, "erf(x)")
AXIAL_USAGE(core, lgamma, "lgamma(x)")
AXIAL_USAGE(core, sigmoid, "sigmoid(x)")
AXIAL_USAGE(core, relu, "relu(x)")
AXIAL_USAGE(core, softplus, "softplus(x)")
AXIAL_USAGE(core, silu, "silu(x)")
AXIAL_USAGE(core, gelu, "gelu(x), or gelu_tanh(x)")
AXIAL_USAGE(core, gelu_tanh, "gelu_tanh(x)")
AXIAL_USAGE(core, isnan, "isnan(x)")
AXIAL_USAGE(core, isfinite, "isfinite(x)")
AXIAL_USAGE(core, assign, "assign(target, x)")
AXIAL_USAGE(more, map_elements, "map_elements(f, xs...), with the function first")
AXIAL_USAGE(more, check_numerics, "check_numerics(x, name)")
AXIAL_USAGE(more, quantize, "quantize(x, scale, zero_point)")
AXIAL_USAGE(more, dequantize, "dequantize(x, scale, zero_point)")

AXIAL_USAGE(core, sum, "sum<Axes...>(x)")
AXIAL_USAGE(core, mean, "mean<Axes...>(x)")
AXIAL_USAGE(core, prod, "prod<Axes...>(x)")
AXIAL_USAGE(core, max, "max<Axes...>(x) to reduce, or maximum(a, b) for the larger of two")
AXIAL_USAGE(core, min, "min<Axes...>(x) to reduce, or minimum(a, b) for the smaller of two")
AXIAL_USAGE(core, any, "any<Axes...>(x)")
AXIAL_USAGE(core, all, "all<Axes...>(x)")
AXIAL_USAGE(core, argmax, "argmax<Axis>(x)")
AXIAL_USAGE(core, argmin, "argmin<Axis>(x)")
AXIAL_USAGE(core, variance, "variance<Axes...>(x)")
AXIAL_USAGE(core, logsumexp, "logsumexp<Axes...>(x)")
AXIAL_USAGE(more, cumsum, "cumsum<Axis>(x)")

AXIAL_USAGE(core, softmax, "softmax<Axis>(x)")
AXIAL_USAGE(core, log_softmax, "log_softmax<Axis>(x)")
AXIAL_USAGE(core, layer_norm, "layer_norm<Axis>(x, gain, bias)")
AXIAL_USAGE(core, rms_norm, "rms_norm<Axis>(x, gain)")
AXIAL_USAGE(core, l2_normalize, "l2_normalize<Axis>(x)")
AXIAL_USAGE(more, batch_norm, "batch_norm<Channel>(x, mean, variance, gain, bias)")
AXIAL_USAGE(more, dropout, "dropout(x, rate, seed)")
AXIAL_USAGE(core, dot, "dot<Axes...>(a, b)")

AXIAL_USAGE(core, gather, "gather(x, ids), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, scatter, "scatter(x, ids, updates), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, scatter_add, "scatter_add(x, ids, updates), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, dynamic_stitch, "dynamic_stitch(ids, values)")
AXIAL_USAGE(more, one_hot, "one_hot(ids)")
AXIAL_USAGE(more, invert_permutation, "invert_permutation<Axis>(ids)")
AXIAL_USAGE(more, top_k, "top_k<Axis>(x, k), or top_k<Axis, To>(x) for a static axis")
AXIAL_USAGE(more, bottom_k, "bottom_k<Axis>(x, k), or bottom_k<Axis, To>(x) for a static axis")
AXIAL_USAGE(more, sort, "sort<Axis>(x), or sort<Axis>(x, EntryOrder::descending)")
AXIAL_USAGE(more, argsort, "argsort<Axis>(x), or argsort<Axis>(x, EntryOrder::descending)")

AXIAL_USAGE(more, diag, "diag<Axes...>(x)")
AXIAL_USAGE(more, diag_part, "diag_part<Axis, Other>(x)")
AXIAL_USAGE(more, band_part, "band_part<Row, Column>(x, lowest, highest)")
AXIAL_USAGE(more, band_mask, "band_mask<Row, Column>(x, lowest, highest)")
AXIAL_USAGE(more, lower_triangle_mask, "lower_triangle_mask<Row, Column>(x)")
AXIAL_USAGE(more, upper_triangle_mask, "upper_triangle_mask<Row, Column>(x)")
AXIAL_USAGE(more, boolean_mask, "boolean_mask<Axis>(x, mask)")
AXIAL_USAGE(more, dynamic_partition, "dynamic_partition<Axis>(x, parts, count)")
AXIAL_USAGE(more, nonzero, "nonzero<To>(x)")
AXIAL_USAGE(more, unique, "unique<Axis>(x)")
AXIAL_USAGE(more, list_diff, "list_diff<Axis>(x, y)")

AXIAL_USAGE(core, lengths_tensor, "lengths_tensor<Axis>(x)")
AXIAL_USAGE(core, with_lengths, "with_lengths<Axis>(x, lengths)")
AXIAL_USAGE(core, sequence_mask, "sequence_mask<Axis>(x)")
AXIAL_USAGE(core, get_sequence_mask_broadcast, "get_sequence_mask_broadcast<Axis>(x)")
AXIAL_USAGE(core, lengths_from_mask, "lengths_from_mask<Axis>(mask)")
AXIAL_USAGE(core, fill_padding, "fill_padding(x, value)")
AXIAL_USAGE(more, copy_time_flattened, "copy_time_flattened(x)")
AXIAL_USAGE(more, copy_time_unflattened, "copy_time_unflattened(x)")

AXIAL_USAGE(more, attention, "attention<Key, Depth>(q, k, v)")
AXIAL_USAGE(more, rope, "rope<Time, Depth>(x)")
AXIAL_USAGE(more, get_positional_encoding, "get_positional_encoding<Channels>(positions)")
AXIAL_USAGE(more, windowed_nd, "windowed_nd<Sliding<Axis, Taps>>(x)")
AXIAL_USAGE(more, slice_nd, "slice_nd<Axis>(x, start, size)")
AXIAL_USAGE(more, slice_pad_zeros, "slice_pad_zeros<Axis>(x, begin, end)")
AXIAL_USAGE(more, unflatten_nd, "unflatten_nd<Axis, Parts...>(x, sizes...)")
AXIAL_USAGE(more, edit_distance, "edit_distance<Axis>(x, y)")
AXIAL_USAGE(more, normalized_edit_distance, "normalized_edit_distance<Axis>(x, truth)")
AXIAL_USAGE(more, batched_uniq, "batched_uniq<Axis>(labels)")
AXIAL_USAGE(more, remove_labels, "remove_labels<Axis>(labels, {ids...})")
AXIAL_USAGE(more, map_labels, "map_labels(labels, table)")
AXIAL_USAGE(more, ctc_greedy_decode, "ctc_greedy_decode<Classes>(logits)")
AXIAL_USAGE(more, get_rnnt_linear_aligned_output, "get_rnnt_linear_aligned_output<In, Target>(input, targets, blank)")
AXIAL_USAGE(more, get_linear_alignment_out_to_in_indices, "get_linear_alignment_out_to_in_indices<In, Out>(x)")

AXIAL_USAGE(more, mse, "mse(a, b)")
AXIAL_USAGE(more, l1_loss, "l1_loss(a, b)")
AXIAL_USAGE(more, huber_loss, "huber_loss(a, b)")
AXIAL_USAGE(more, binary_log_loss, "binary_log_loss(probabilities, targets)")
AXIAL_USAGE(more, hinge_loss, "hinge_loss(scores, labels)")
AXIAL_USAGE(more, cross_entropy, "cross_entropy(logits, labels)")
AXIAL_USAGE(more, soft_cross_entropy, "soft_cross_entropy<Classes>(logits, targets)")
AXIAL_USAGE(more, smoothing_cross_entropy, "smoothing_cross_entropy(logits, labels, smoothing)")

AXIAL_USAGE(more, conv, "conv<In, Sliding<Axis, Taps>>(x, weight)")
AXIAL_USAGE(more, conv_transpose, "conv_transpose<In, Sliding<Axis, Taps>>(x, weight)")
AXIAL_USAGE(more, max_pool, "max_pool<Windowed<Axis, Kernel, Stride>>(x)")
AXIAL_USAGE(more, avg_pool, "avg_pool<Windowed<Axis, Kernel, Stride>>(x)")
AXIAL_USAGE(more, resize, "resize(x, Bilinear{}, Size<Axis>{n})")
AXIAL_USAGE(more, resize_as, "resize_as<Axis, To>(x, Bilinear{})")
AXIAL_USAGE(more, resize_by, "resize_by<Axis>(x, Bilinear{}, factor)")
AXIAL_USAGE(more, interpolate_bilinear, "interpolate_bilinear<Height, Width>(image, rows, columns)")
AXIAL_USAGE(more, dense_image_warp, "dense_image_warp<Height, Width>(image, down, right)")
AXIAL_USAGE(more, gaussian_blur_2d, "gaussian_blur_2d<Height, Width>(image)")

AXIAL_USAGE(more, beam_search, "beam_search<Labels>(scores, beam_size)")
AXIAL_USAGE(more, select_src_beams, "select_src_beams(state, src_beams)")
AXIAL_USAGE(more, filter_ended_scores, "filter_ended_scores(scores, ended, end_label)")

AXIAL_USAGE(serving, sample, "sample<Vocab>(logits, options), with a SampleOptions or a vector of them")
AXIAL_USAGE(serving, grouped_dot, "grouped_dot<In>(x, weights, ids)")
AXIAL_END_SENTENCES
#undef AXIAL_USAGE

}  // namespace axial

// ---- <axial/shape/methods.hpp> ----
// Operations are functions. These members only say so, to one who writes `x.sum<Time>()` or `x.reshape(2, 3)`.

#include <initializer_list>

namespace axial::detail {

struct AnyArgument {
  AnyArgument() = default;
  template <class X>
  AnyArgument(const X& /*x*/) {}
  AnyArgument(std::initializer_list<AnyArgument> /*xs*/) {}
};

/// What a call that was refused gives, so that its use adds no error.
Invalid answer(const void*);
int answer(const op::size_tag*);
int answer(const op::item_tag*);
#define AXIAL_ANSWER(name) decltype(detail::answer(static_cast<detail::op::name##_tag*>(nullptr)))

// A member would hide a maker from the constructors of a class that is derived from a tensor.
#define AXIAL_METHOD_maker(name) unused_##name
#define AXIAL_METHOD_core(name) name
#define AXIAL_METHOD_more(name) name
#define AXIAL_METHOD_serving(name) name

// Each further macro or function on the way to the assertions would cost three lines on clang.
// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  template <class... Named, class... Arguments, class Result = AXIAL_ANSWER(name)> \
  AXIAL_RAISES Result (AXIAL_METHOD_##kind(name))(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  }
#define AXIAL_METHOD_WITH_AMOUNTS(name) \
  template <class A, int, int..., class... Arguments, class Result = Invalid> \
  AXIAL_RAISES Result name(const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " #name "<Axis, Amounts...>(x)."); \
    return {}; \
  }
// Only argument-dependent lookup finds the friend, so it takes no name from the user, whose own function always wins.
#define AXIAL_FOREIGN(Expected, name, usage) \
  template <class... Named, class... Arguments, class Result = Expected> \
  AXIAL_RAISES Result name(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  } \
  template <class Result = Expected> \
  friend AXIAL_RAISES Result name(AnyArgument, AnyArgument = {}, AnyArgument = {}, AnyArgument = {}, AnyArgument = {}) { \
    static_assert(!sizeof(Result*), \
                  "axial: there is no function " #name ". Write " usage "."); \
    return {}; \
  }
// clang-format on

/// It is no template, so that its members cost nothing for each type of tensor.
struct Methods {
// How each operation is called, for the answer to a call that does not fit. The first field is one of these:
//   core     a function of <axial/core.hpp>
//   maker    one that starts from a shape, for which users may write numbers
//   more     a function of <axial/axial.hpp>
//   serving  a function of <axial/nn.hpp>

AXIAL_USAGE(core, size, "size<Axis>(x)")
AXIAL_USAGE(core, lengths, "lengths<Axis>(x)")
AXIAL_USAGE(core, indices, "indices<Axis>(x, parents...)")
AXIAL_USAGE(core, item, "item(x)")
AXIAL_USAGE(core, to_vector, "to_vector(x)")
AXIAL_USAGE(core, to, "to<Space>(x), or cast<T>(x) for another element type")
AXIAL_USAGE(core, get_description, "get_description(x)")

AXIAL_USAGE(maker, zeros, "zeros(shape), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, ones, "ones(shape), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, full, "full(shape, value), with a shape such as Shape<Batch, Embed>{Size<Batch>{4}}")
AXIAL_USAGE(maker, from_values, "from_values(shape, {1, 2, 3}), with one flat list")
AXIAL_USAGE(maker, iota, "iota<Axis>(shape)")
AXIAL_USAGE(maker, random_normal, "random_normal(shape, seed)")
AXIAL_USAGE(maker, random_uniform, "random_uniform(shape, seed, low, high)")
AXIAL_USAGE(maker, wrap, "wrap(pointer, shape)")

AXIAL_USAGE(core, zeros_like, "zeros_like(x)")
AXIAL_USAGE(core, ones_like, "ones_like(x)")
AXIAL_USAGE(core, full_like, "full_like(x, value)")

AXIAL_USAGE(core, copy_move_axis, "copy_move_axis<Axis, Position>(x)")
AXIAL_USAGE(core, copy_compatible_to, "copy_compatible_to(x, target)")
AXIAL_USAGE(core, copy_with_batch_dim_axis, "copy_with_batch_dim_axis<Position>(x)")
AXIAL_USAGE(core, copy_with_time_dim_axis, "copy_with_time_dim_axis<Position>(x)")
AXIAL_USAGE(core, copy_with_feature_dim_axis, "copy_with_feature_dim_axis<Position>(x)")

AXIAL_USAGE(core, copy_as_batch_major, "copy_as_batch_major(x)")
AXIAL_USAGE(core, copy_as_time_major, "copy_as_time_major(x)")
AXIAL_USAGE(core, copy_with_feature_last, "copy_with_feature_last(x)")
AXIAL_USAGE(core, copy_as_batch_feature_major, "copy_as_batch_feature_major(x)")
AXIAL_USAGE(core, copy_as_bt_or_tb_major, "copy_as_bt_or_tb_major(x)")
AXIAL_USAGE(core, copy_as_batch_spatial_major, "copy_as_batch_spatial_major(x)")

AXIAL_USAGE(core, copy_add_dim_by_tag, "copy_add_dim_by_tag<Axis>(x)")
AXIAL_USAGE(core, copy_add_batch_dim, "copy_add_batch_dim<Position>(x)")
AXIAL_USAGE(core, copy_add_spatial_dim, "copy_add_spatial_dim<Axis>(x)")
AXIAL_USAGE(core, copy_add_feature_dim, "copy_add_feature_dim<Axis>(x)")
AXIAL_USAGE(core, copy_squeeze_axes, "copy_squeeze_axes<Axes...>(x)")
AXIAL_USAGE(core, copy_extend_with_beam, "copy_extend_with_beam(x, Size<Beam>{n})")
AXIAL_USAGE(core, copy_split_feature_dim, "copy_split_feature_dim<Parts...>(x)")

AXIAL_USAGE(more, copy_template, "copy_template(x)")
AXIAL_USAGE(more, copy_template_excluding_axis, "copy_template_excluding_axis<Axes...>(x)")
AXIAL_USAGE(more, copy_template_excluding_spatial_dim, "copy_template_excluding_spatial_dim<Number>(x)")
AXIAL_USAGE(more, copy_template_excluding_time_dim, "copy_template_excluding_time_dim(x)")
AXIAL_USAGE(more, copy_template_adding_time_dim, "copy_template_adding_time_dim<Position>(x, Size<Time>{n})")
AXIAL_USAGE(more, copy_template_replace_dim, "copy_template_replace_dim<Axis, To>(x)")
AXIAL_USAGE(more, get_common_data, "get_common_data(a, b)")
AXIAL_USAGE(more, get_bc_shape, "get_bc_shape<Kept...>(x)")
AXIAL_USAGE(more, get_bc_spatial_batch_shape, "get_bc_spatial_batch_shape(x)")

AXIAL_USAGE(core, transpose, "transpose<Axes...>(x), with all axes in their new order")
AXIAL_USAGE(core, rename, "rename<From, To>(x)")
AXIAL_USAGE(core, split, "split<Whole, Parts...>(x), or split_into<Axis>(x, count) for a list of slices")
AXIAL_USAGE(core, merge, "merge<Parts...>(x)")
AXIAL_USAGE(core, merge_as, "merge_as<Whole, Parts...>(x)")
AXIAL_USAGE(more, squeeze, "squeeze<Axes...>(x)")
AXIAL_USAGE(more, expand_dims, "expand_dims<Axis>(x)")

AXIAL_USAGE(core, select, "select<Axis>(x, position)")
AXIAL_USAGE(core, slice, "slice<Axis>(x, begin, end), or slice<Axis, Begin, End>(x) for a static axis")
AXIAL_USAGE(core, slice_as, "slice_as<Axis, To>(x, begin, end)")
AXIAL_USAGE(core, last, "last<Axis>(x)")
AXIAL_USAGE(more, crop, "crop<Axis, Before, After>(x)")
AXIAL_USAGE(more, unstack, "unstack<Axis>(x)")
AXIAL_USAGE(more, split_into, "split_into<Axis>(x, count)")

AXIAL_USAGE(more, concat, "concat<Axis>(a, b)")
AXIAL_USAGE(more, stack, "stack<NewAxis>(a, b)")
AXIAL_USAGE(more, reverse, "reverse<Axis>(x)")
AXIAL_USAGE(more, tile, "tile<Axis>(x, repeats)")
AXIAL_USAGE(more, pad, "pad<Axis>(x, before, after)")
AXIAL_USAGE(more, sum_to, "sum_to(x, target)")

AXIAL_USAGE(core, lazy, "lazy(x)")
AXIAL_USAGE(core, eval, "eval(expression)")
AXIAL_USAGE(core, cast, "cast<T>(x)")
AXIAL_USAGE(core, where, "where(condition, a, b), or nonzero<To>(condition) for positions")
AXIAL_USAGE(core, clip, "clip(x, low, high)")
AXIAL_USAGE(core, minimum, "minimum(a, b)")
AXIAL_USAGE(core, maximum, "maximum(a, b)")
AXIAL_USAGE(core, pow, "pow(x, exponent)")
AXIAL_USAGE(core, abs, "abs(x)")
AXIAL_USAGE(core, round, "round(x)")
AXIAL_USAGE(core, floor, "floor(x)")
AXIAL_USAGE(core, ceil, "ceil(x)")
AXIAL_USAGE(core, sign, "sign(x)")
AXIAL_USAGE(core, exp, "exp(x)")
AXIAL_USAGE(core, log, "log(x)")
AXIAL_USAGE(core, expm1, "expm1(x)")
AXIAL_USAGE(core, log1p, "log1p(x)")
AXIAL_USAGE(core, sqrt, "sqrt(x)")
AXIAL_USAGE(core, rsqrt, "rsqrt(x)")
AXIAL_USAGE(core, sin, "sin(x)")
AXIAL_USAGE(core, cos, "cos(x)")
AXIAL_USAGE(core, tanh, "tanh(x)")
AXIAL_USAGE(core, erf, "erf(x)")
AXIAL_USAGE(core, lgamma, "lgamma(x)")
AXIAL_USAGE(core, sigmoid, "sigmoid(x)")
AXIAL_USAGE(core, relu, "relu(x)")
AXIAL_USAGE(core, softplus, "softplus(x)")
AXIAL_USAGE(core, silu, "silu(x)")
AXIAL_USAGE(core, gelu, "gelu(x), or gelu_tanh(x)")
AXIAL_USAGE(core, gelu_tanh, "gelu_tanh(x)")
AXIAL_USAGE(core, isnan, "isnan(x)")
AXIAL_USAGE(core, isfinite, "isfinite(x)")
AXIAL_USAGE(core, assign, "assign(target, x)")
AXIAL_USAGE(more, map_elements, "map_elements(f, xs...), with the function first")
AXIAL_USAGE(more, check_numerics, "check_numerics(x, name)")
AXIAL_USAGE(more, quantize, "quantize(x, scale, zero_point)")
AXIAL_USAGE(more, dequantize, "dequantize(x, scale, zero_point)")

AXIAL_USAGE(core, sum, "sum<Axes...>(x)")
AXIAL_USAGE(core, mean, "mean<Axes...>(x)")
AXIAL_USAGE(core, prod, "prod<Axes...>(x)")
AXIAL_USAGE(core, max, "max<Axes...>(x) to reduce, or maximum(a, b) for the larger of two")
AXIAL_USAGE(core, min, "min<Axes...>(x) to reduce, or minimum(a, b) for the smaller of two")
AXIAL_USAGE(core, any, "any<Axes...>(x)")
AXIAL_USAGE(core, all, "all<Axes...>(x)")
AXIAL_USAGE(core, argmax, "argmax<Axis>(x)")
AXIAL_USAGE(core, argmin, "argmin<Axis>(x)")
AXIAL_USAGE(core, variance, "variance<Axes...>(x)")
AXIAL_USAGE(core, logsumexp, "logsumexp<Axes...>(x)")
AXIAL_USAGE(more, cumsum, "cumsum<Axis>(x)")

AXIAL_USAGE(core, softmax, "softmax<Axis>(x)")
AXIAL_USAGE(core, log_softmax, "log_softmax<Axis>(x)")
AXIAL_USAGE(core, layer_norm, "layer_norm<Axis>(x, gain, bias)")
AXIAL_USAGE(core, rms_norm, "rms_norm<Axis>(x, gain)")
AXIAL_USAGE(core, l2_normalize, "l2_normalize<Axis>(x)")
AXIAL_USAGE(more, batch_norm, "batch_norm<Channel>(x, mean, variance, gain, bias)")
AXIAL_USAGE(more, dropout, "dropout(x, rate, seed)")
AXIAL_USAGE(core, dot, "dot<Axes...>(a, b)")

AXIAL_USAGE(core, gather, "gather(x, ids), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, scatter, "scatter(x, ids, updates), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, scatter_add, "scatter_add(x, ids, updates), where the ids' type Index<Axis> names the axis")
AXIAL_USAGE(more, dynamic_stitch, "dynamic_stitch(ids, values)")
AXIAL_USAGE(more, one_hot, "one_hot(ids)")
AXIAL_USAGE(more, invert_permutation, "invert_permutation<Axis>(ids)")
AXIAL_USAGE(more, top_k, "top_k<Axis>(x, k), or top_k<Axis, To>(x) for a static axis")
AXIAL_USAGE(more, bottom_k, "bottom_k<Axis>(x, k), or bottom_k<Axis, To>(x) for a static axis")
AXIAL_USAGE(more, sort, "sort<Axis>(x), or sort<Axis>(x, EntryOrder::descending)")
AXIAL_USAGE(more, argsort, "argsort<Axis>(x), or argsort<Axis>(x, EntryOrder::descending)")

AXIAL_USAGE(more, diag, "diag<Axes...>(x)")
AXIAL_USAGE(more, diag_part, "diag_part<Axis, Other>(x)")
AXIAL_USAGE(more, band_part, "band_part<Row, Column>(x, lowest, highest)")
AXIAL_USAGE(more, band_mask, "band_mask<Row, Column>(x, lowest, highest)")
AXIAL_USAGE(more, lower_triangle_mask, "lower_triangle_mask<Row, Column>(x)")
AXIAL_USAGE(more, upper_triangle_mask, "upper_triangle_mask<Row, Column>(x)")
AXIAL_USAGE(more, boolean_mask, "boolean_mask<Axis>(x, mask)")
AXIAL_USAGE(more, dynamic_partition, "dynamic_partition<Axis>(x, parts, count)")
AXIAL_USAGE(more, nonzero, "nonzero<To>(x)")
AXIAL_USAGE(more, unique, "unique<Axis>(x)")
AXIAL_USAGE(more, list_diff, "list_diff<Axis>(x, y)")

AXIAL_USAGE(core, lengths_tensor, "lengths_tensor<Axis>(x)")
AXIAL_USAGE(core, with_lengths, "with_lengths<Axis>(x, lengths)")
AXIAL_USAGE(core, sequence_mask, "sequence_mask<Axis>(x)")
AXIAL_USAGE(core, get_sequence_mask_broadcast, "get_sequence_mask_broadcast<Axis>(x)")
AXIAL_USAGE(core, lengths_from_mask, "lengths_from_mask<Axis>(mask)")
AXIAL_USAGE(core, fill_padding, "fill_padding(x, value)")
AXIAL_USAGE(more, copy_time_flattened, "copy_time_flattened(x)")
AXIAL_USAGE(more, copy_time_unflattened, "copy_time_unflattened(x)")

AXIAL_USAGE(more, attention, "attention<Key, Depth>(q, k, v)")
AXIAL_USAGE(more, rope, "rope<Time, Depth>(x)")
AXIAL_USAGE(more, get_positional_encoding, "get_positional_encoding<Channels>(positions)")
AXIAL_USAGE(more, windowed_nd, "windowed_nd<Sliding<Axis, Taps>>(x)")
AXIAL_USAGE(more, slice_nd, "slice_nd<Axis>(x, start, size)")
AXIAL_USAGE(more, slice_pad_zeros, "slice_pad_zeros<Axis>(x, begin, end)")
AXIAL_USAGE(more, unflatten_nd, "unflatten_nd<Axis, Parts...>(x, sizes...)")
AXIAL_USAGE(more, edit_distance, "edit_distance<Axis>(x, y)")
AXIAL_USAGE(more, normalized_edit_distance, "normalized_edit_distance<Axis>(x, truth)")
AXIAL_USAGE(more, batched_uniq, "batched_uniq<Axis>(labels)")
AXIAL_USAGE(more, remove_labels, "remove_labels<Axis>(labels, {ids...})")
AXIAL_USAGE(more, map_labels, "map_labels(labels, table)")
AXIAL_USAGE(more, ctc_greedy_decode, "ctc_greedy_decode<Classes>(logits)")
AXIAL_USAGE(more, get_rnnt_linear_aligned_output, "get_rnnt_linear_aligned_output<In, Target>(input, targets, blank)")
AXIAL_USAGE(more, get_linear_alignment_out_to_in_indices, "get_linear_alignment_out_to_in_indices<In, Out>(x)")

AXIAL_USAGE(more, mse, "mse(a, b)")
AXIAL_USAGE(more, l1_loss, "l1_loss(a, b)")
AXIAL_USAGE(more, huber_loss, "huber_loss(a, b)")
AXIAL_USAGE(more, binary_log_loss, "binary_log_loss(probabilities, targets)")
AXIAL_USAGE(more, hinge_loss, "hinge_loss(scores, labels)")
AXIAL_USAGE(more, cross_entropy, "cross_entropy(logits, labels)")
AXIAL_USAGE(more, soft_cross_entropy, "soft_cross_entropy<Classes>(logits, targets)")
AXIAL_USAGE(more, smoothing_cross_entropy, "smoothing_cross_entropy(logits, labels, smoothing)")

AXIAL_USAGE(more, conv, "conv<In, Sliding<Axis, Taps>>(x, weight)")
AXIAL_USAGE(more, conv_transpose, "conv_transpose<In, Sliding<Axis, Taps>>(x, weight)")
AXIAL_USAGE(more, max_pool, "max_pool<Windowed<Axis, Kernel, Stride>>(x)")
AXIAL_USAGE(more, avg_pool, "avg_pool<Windowed<Axis, Kernel, Stride>>(x)")
AXIAL_USAGE(more, resize, "resize(x, Bilinear{}, Size<Axis>{n})")
AXIAL_USAGE(more, resize_as, "resize_as<Axis, To>(x, Bilinear{})")
AXIAL_USAGE(more, resize_by, "resize_by<Axis>(x, Bilinear{}, factor)")
AXIAL_USAGE(more, interpolate_bilinear, "interpolate_bilinear<Height, Width>(image, rows, columns)")
AXIAL_USAGE(more, dense_image_warp, "dense_image_warp<Height, Width>(image, down, right)")
AXIAL_USAGE(more, gaussian_blur_2d, "gaussian_blur_2d<Height, Width>(image)")

AXIAL_USAGE(more, beam_search, "beam_search<Labels>(scores, beam_size)")
AXIAL_USAGE(more, select_src_beams, "select_src_beams(state, src_beams)")
AXIAL_USAGE(more, filter_ended_scores, "filter_ended_scores(scores, ended, end_label)")

AXIAL_USAGE(serving, sample, "sample<Vocab>(logits, options), with a SampleOptions or a vector of them")
AXIAL_USAGE(serving, grouped_dot, "grouped_dot<In>(x, weights, ids)")
// Functions and methods of NumPy and PyTorch that have another name here: what their users expect, and what to write.

AXIAL_FOREIGN(Invalid, astype, "cast<T>(x)")
AXIAL_FOREIGN(Invalid, bmm, "dot<Axis>(a, b)")
AXIAL_FOREIGN(Invalid, chunk, "split_into<Axis>(x, count)")
AXIAL_FOREIGN(Invalid, clamp, "clip(x, low, high)")
AXIAL_FOREIGN(Invalid, clone, "eval(x), or just copy the tensor")
AXIAL_FOREIGN(Invalid, contiguous, "eval(x)")
AXIAL_FOREIGN(Invalid, copy, "eval(x), or just copy the tensor")
AXIAL_FOREIGN(Invalid, cpu, "to<Host>(x)")
AXIAL_FOREIGN(Invalid, cuda, "to<Cuda>(x)")
AXIAL_FOREIGN(int, dim, "rank_v<decltype(x)>")
AXIAL_FOREIGN(Invalid, einsum, "dot<Axes...>(a, b), with the axes to sum over")
AXIAL_FOREIGN(Invalid, fill, "assign(x, value)")
AXIAL_FOREIGN(Invalid, fill_, "assign(x, value)")
AXIAL_FOREIGN(Invalid, flatten, "merge<Parts...>(x)")
AXIAL_FOREIGN(Invalid, flip, "reverse<Axis>(x)")
AXIAL_FOREIGN(Invalid, masked_fill, "where(mask, value, x)")
AXIAL_FOREIGN(Invalid, matmul, "dot<Axis>(a, b)")
AXIAL_FOREIGN(Invalid, mm, "dot<Axis>(a, b)")
AXIAL_FOREIGN(int, ndim, "rank_v<decltype(x)>")
AXIAL_FOREIGN(int, numel, "size<Axis>(x) for each axis")
AXIAL_FOREIGN(Invalid, numpy, "to_vector(x), or to_dlpack(x) to share the elements")
AXIAL_FOREIGN(Invalid, permute, "transpose<Axes...>(x)")
AXIAL_FOREIGN(Invalid, repeat, "tile<Axis>(x, repeats)")
AXIAL_FOREIGN(Invalid, reshape, "split<Whole, Parts...>(x) or merge<Parts...>(x)")
AXIAL_FOREIGN(Invalid, t, "transpose<Axes...>(x), though operations match axes by name and seldom need it")
AXIAL_FOREIGN(Invalid, tolist, "to_vector(x)")
AXIAL_FOREIGN(Invalid, topk, "top_k<Axis>(x, k)")
AXIAL_FOREIGN(Invalid, unsqueeze, "expand_dims<Axis>(x)")
AXIAL_FOREIGN(Invalid, var, "variance<Axes...>(x)")
AXIAL_FOREIGN(Invalid, view, "split<Whole, Parts...>(x) or merge<Parts...>(x)")
  AXIAL_METHOD_WITH_AMOUNTS(crop)
  AXIAL_METHOD_WITH_AMOUNTS(expand_dims)
  AXIAL_METHOD_WITH_AMOUNTS(pad)
  AXIAL_METHOD_WITH_AMOUNTS(resize_by)
  AXIAL_METHOD_WITH_AMOUNTS(slice)
  AXIAL_METHOD_WITH_AMOUNTS(tile)
};

#undef AXIAL_USAGE
#undef AXIAL_METHOD_WITH_AMOUNTS
#undef AXIAL_METHOD_maker
#undef AXIAL_METHOD_core
#undef AXIAL_METHOD_more
#undef AXIAL_METHOD_serving
#undef AXIAL_FOREIGN

}  // namespace axial::detail

// ---- <axial/shape/invalid.hpp> ----
// What keeps one mistake at one message: a result that everything accepts. Only a `Sketch` runs on with it.

#include <cstdint>
#include <utility>

namespace axial {
namespace detail {

/// The node of a failed operation.
struct Fault {
  std::uint64_t graph = 0;
  int node = -1;
};

struct InvalidShape : LayoutMembers<InvalidShape> {
  Fault fault = {};
};

/// What a subscript of a failed result gives. It may stand for an element, or take another subscript.
struct InvalidEntry {
  operator float() const { return 0; }
  template <class X>
  InvalidEntry& operator=(const X& /*x*/) {
    return *this;
  }
  template <class I>
  InvalidEntry operator[](const I& /*position*/) const {
    return {};
  }
};

}  // namespace detail

struct Invalid : detail::LayoutMembers<Invalid, detail::Methods> {
  detail::Fault fault = {};

  /// It stands for views too, which take numbers and tensors.
  template <class X>
  Invalid& operator=(const X& /*x*/) {
    return *this;
  }

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  explicit operator Number() const {
    return {};
  }
  template <class I>
  detail::InvalidEntry operator[](const I& /*position*/) const {
    return {};
  }

  /// It may stand for a pair, as in `auto [values, indices] = max(x, 1)`.
  template <std::size_t>
  Invalid get() const {
    return *this;
  }

  detail::InvalidShape shape() const { return {{}, fault}; }
  float* data() const { return nullptr; }
  Invalid span() const { return {}; }
  template <class... Indices>
  float& operator()(const Indices&... /*indices*/) const {
    static float nothing = 0;
    return nothing;
  }
  template <class... Indices>
  float& at(const Indices&... indices) const {
    return (*this)(indices...);
  }
};

namespace detail {

/// Specialised for tensors, views and expressions.
template <class X>
inline constexpr bool is_operand_v = std::is_same_v<X, Invalid>;

template <class X>
inline constexpr bool is_shape_v = mp_similar<X, Shape<>>::value || std::is_same_v<X, InvalidShape>;

// Structs, because g++ prints an alias spelled out.
template <class... Xs>
struct AnyOperand : std::enable_if<(is_operand_v<Plain<Xs>> || ...), int> {};
template <class X>
struct Shaped : std::enable_if<is_operand_v<Plain<X>> || is_shape_v<Plain<X>>, int> {};

// These keep our functions out of calls that are not meant for them. They never hold a shape rule.
template <class... Xs>
using if_operand = typename AnyOperand<Xs...>::type;
template <class X>
using if_shaped = typename Shaped<X>::type;

}  // namespace detail
}  // namespace axial

template <>
struct std::tuple_size<axial::Invalid> : std::integral_constant<std::size_t, 2> {};
template <std::size_t I>
struct std::tuple_element<I, axial::Invalid> {
  using type = axial::Invalid;
};

// ---- <axial/shape/error.hpp> ----
// What is thrown at run time. These checks stay on in release builds.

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

// ---- <axial/shape/beam_mark.hpp> ----
// What a `Beam` axis remembers beside its size, so that the hypotheses of different steps are not mixed up.

namespace axial::detail {

/// One call of `beam_search`. All zeros stand for hypotheses that no search made, which match those of any step.
struct SearchStep {
  /// Unique in the process, and greater for a later call.
  std::int64_t serial = 0;
  /// The serial of the search's first step.
  std::int64_t search = 0;
  /// From 1.
  std::int64_t number = 0;

  bool is_known() const { return serial > 0; }
};

/// The sources of a `BeamMark` that are no step: the scores had no `Beam`, or one of no step, or ids into different
/// steps were combined.
inline constexpr SearchStep single_hypothesis{-1, 0, 0};
inline constexpr SearchStep unmarked_hypotheses{-2, 0, 0};
inline constexpr SearchStep mixed_sources{-3, 0, 0};

struct BeamMark {
  /// The step whose hypotheses lie along the axis.
  SearchStep step;
  /// For a tensor of `Index<Beam>`, the step whose hypotheses its ids name: for `src_beams`, the one before.
  SearchStep source;

  static constexpr int slot_count = 6;

  static BeamMark read(const std::int64_t* slots) {
    return {{slots[0], slots[1], slots[2]}, {slots[3], slots[4], slots[5]}};
  }
  void write(std::int64_t* slots) const {
    for (const std::int64_t number :
         {step.serial, step.search, step.number, source.serial, source.search, source.number})
      *slots++ = number;
  }
};

/// The step that both stand for.
inline SearchStep common_step(const char* operation, SearchStep a, SearchStep b) {
  if (!a.is_known()) return b;
  if (!b.is_known() || a.serial == b.serial) return a;
  fail<ShapeError>(operation, {"the search steps of Beam differ: ", a.number, " and ", b.number,
                               a.search != b.search   ? ", of different searches"
                               : a.number == b.number ? ", of different calls of beam_search"
                                                      : "",
                               ". Reorder what is older by src_beams"});
}

inline BeamMark common_mark(const char* operation, const BeamMark& a, const BeamMark& b) {
  const bool is_mixed = a.source.serial != 0 && b.source.serial != 0 && a.source.serial != b.source.serial;
  return {common_step(operation, a.step, b.step), is_mixed               ? mixed_sources
                                                  : a.source.serial != 0 ? a.source
                                                                         : b.source};
}

}  // namespace axial::detail

// ---- <axial/shape/length_table.hpp> ----
// The lengths of the sequences along an axis.

#include <cstdint>
#include <memory>
#include <vector>

namespace axial::detail {

struct LengthTable;

/// Tables never change, so shapes share them, and equal pointers settle most comparisons. Null means "all full".
using Table = std::shared_ptr<const LengthTable>;

/// The sequences of a `Packed` axis that are not empty. A part of such an axis has all the sequences of the whole, and
/// most of them are empty there.
struct SparseLengths {
  /// Of all sequences.
  std::int64_t count = 0;
  /// Which they are, in rising order, and where along the axis each ends.
  std::vector<std::int64_t> numbers;
  std::vector<std::int64_t> ends;

  std::int64_t start(std::size_t i) const { return i == 0 ? 0 : ends[i - 1]; }

  /// The lengths of all sequences.
  std::vector<std::int64_t> values() const {
    std::vector<std::int64_t> lengths(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < numbers.size(); ++i) lengths.data()[numbers[i]] = ends[i] - start(i);
    return lengths;
  }
};

struct LengthTable {
  /// Row-major over the axis's parents. For a `Packed` axis, the lengths of the sequences in it.
  std::vector<std::int64_t> values;
  /// For a `Packed` axis, the padded size that its sequences had.
  std::int64_t padded_size = 0;
  /// For an axis under a `Packed` one, its table before packing: an empty sequence has no entry to keep a length in.
  Table before_packing;
  /// The copies of `values` on devices, which belong to the space that made them.
  mutable std::shared_ptr<void> copies = nullptr;
  /// For the keys of a cache, the cache's own copy on its device, which grows with it. It has no starts behind it.
  const std::int64_t* on_device = nullptr;

  /// A sparse table has these two in the place of `values`. The function gives the table that has them.
  std::shared_ptr<const SparseLengths> sparse = nullptr;
  const Table& (*expand)(const LengthTable& table) = nullptr;
  /// The dense table for a sparse one, and the sparse one for a dense one, once it has been asked for.
  mutable Table other_form = nullptr;
};

/// The lengths of the sequences in a `Packed` axis of this `size`. Without a table it is one sequence.
inline std::vector<std::int64_t> packed_lengths(const Table& table, std::int64_t size) {
  if (!table) return {size};
  return table->sparse ? table->sparse->values() : table->values;
}

/// Their number.
inline std::int64_t packed_count(const Table& table) {
  return !table ? 1 : table->sparse ? table->sparse->count : static_cast<std::int64_t>(table->values.size());
}

/// Whether two `Packed` axes of this `size` have the same sequences.
inline bool same_packing(const Table& a, const Table& b, std::int64_t size) {
  if (a == b) return true;
  if (!a || !b || !a->sparse || !b->sparse) return packed_lengths(a, size) == packed_lengths(b, size);
  return a->sparse->count == b->sparse->count && a->sparse->numbers == b->sparse->numbers &&
         a->sparse->ends == b->sparse->ends;
}

}  // namespace axial::detail

// ---- <axial/shape/dims.hpp> ----
// A shape with its axis names erased. All run-time shape logic works on this, so it is compiled once, not per shape.

#include <array>
#include <utility>

namespace axial::detail {

/// A position on each axis of a shape.
using Point = std::array<std::int64_t, max_joint_rank>;

/// Some axes of a shape, one bit each.
using AxisBits = std::uint32_t;

constexpr AxisBits bit(int axis) { return AxisBits{1} << axis; }

/// For `Packed<Outer, Inner>`, positions in its shape, or -1.
struct PackedParts {
  int outer = -1;
  int inner = -1;
  /// The first packed axis with the same `Outer`, which may be this one.
  int sibling = -1;
};

/// What is known at compile time about one axis of a shape.
struct AxisInfo {
  Signature name;
  std::int64_t static_size;  // -1 for a run-time size
  int size_slot;             // -1 for a static size
  int table_slot;            // -1 unless ragged or packed
  int mark_slot;             // -1 but for `Beam`, and axes that are merged from it
  int origin_slot;           // -1 but for `Prime` of a packed axis
  bool ragged;
  int parent_count;
  const int* parents;  // their positions, in declared order
  AxisBits parent_bits;
  PackedParts parts;
};

/// Reads the sizes and lengths of a shape by position.
class Dims {
 public:
  Dims() = default;
  Dims(int rank, const AxisInfo* axes, const std::int64_t* sizes, const Table* tables)
      : rank_(rank), axes_(axes), sizes_(sizes), tables_(tables) {}

  int rank() const { return rank_; }
  const AxisInfo& info(int axis) const { return axes_[axis]; }
  Signature name(int axis) const { return axes_[axis].name; }
  bool is_packed(int axis) const { return axes_[axis].table_slot >= 0 && !axes_[axis].ragged; }
  bool is_parent(int parent, int axis) const { return (axes_[axis].parent_bits & bit(parent)) != 0; }

  std::int64_t size(int axis) const {
    return axes_[axis].size_slot < 0 ? axes_[axis].static_size : sizes_[axes_[axis].size_slot];
  }

  /// Padding included.
  std::int64_t element_count() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= size(axis);
    return count;
  }

  bool has_mark(int axis) const { return axes_[axis].mark_slot >= 0; }
  BeamMark mark(int axis) const { return has_mark(axis) ? BeamMark::read(sizes_ + axes_[axis].mark_slot) : BeamMark{}; }

  /// The table of a ragged or packed axis, to pass on or compare. That of a packed one may be sparse.
  const Table& stored_table(int axis) const { return tables_[axes_[axis].table_slot]; }

  /// The same with its `values`.
  const Table& table(int axis) const {
    const Table& stored = stored_table(axis);
    return stored && stored->sparse ? stored->expand(*stored) : stored;
  }

  bool has_origin(int axis) const { return axes_[axis].origin_slot >= 0; }
  /// For `Prime` of a packed axis, the table of the axis that it was renamed from; null if that is not known.
  const Table& origin(int axis) const { return tables_[axes_[axis].origin_slot]; }

  /// The lengths of `axis`; null if it has no padding.
  const std::int64_t* lengths(int axis) const {
    return axes_[axis].ragged && stored_table(axis) ? stored_table(axis)->values.data() : nullptr;
  }

  /// The number of sequences along `axis`.
  std::int64_t sequence_count(int axis) const {
    std::int64_t count = 1;
    for (int i = 0; i < axes_[axis].parent_count; ++i) count *= size(axes_[axis].parents[i]);
    return count;
  }

  /// Which of those sequences passes through `point`.
  std::int64_t sequence_at(int axis, const Point& point) const {
    std::int64_t sequence = 0;
    for (int i = 0; i < axes_[axis].parent_count; ++i) {
      const int parent = axes_[axis].parents[i];
      sequence = sequence * size(parent) + point.data()[parent];
    }
    return sequence;
  }

  std::int64_t length(int axis, const Point& point) const {
    const std::int64_t* values = lengths(axis);
    return values ? values[sequence_at(axis, point)] : size(axis);
  }

  /// Whether `point` is outside the padding, as far as its positions on the `known` axes tell.
  bool is_valid(const Point& point, AxisBits known) const {
    for (int axis = 0; axis < rank_; ++axis) {
      const AxisBits needed = axes_[axis].parent_bits | bit(axis);
      if ((known & needed) == needed && point.data()[axis] >= length(axis, point)) return false;
    }
    return true;
  }

  /// Calls `visit()` with `point` at every position of the `axes`, padding included.
  template <class Visit>
  void for_each_point(AxisBits axes, Point& point, Visit visit) const {
    for (int axis = 0; axis < rank_; ++axis) {
      if ((axes & bit(axis)) == 0) continue;
      if (size(axis) == 0) return;
      point.data()[axis] = 0;
    }
    for (int axis = 0; axis >= 0;) {
      visit();
      for (axis = rank_ - 1; axis >= 0; --axis) {
        if ((axes & bit(axis)) == 0) continue;
        if (++point.data()[axis] < size(axis)) break;
        point.data()[axis] = 0;
      }
    }
  }

  /// Calls `visit(point)` once for each sequence along `axis` that is not itself in a ragged parent's padding.
  template <class Visit>
  void for_each_sequence(int axis, Visit visit) const {
    Point point{};
    const AxisBits parents = axes_[axis].parent_bits;
    for_each_point(parents, point, [&] {
      if (is_valid(point, parents)) visit(std::as_const(point));
    });
  }

  /// The length of each sequence along `axis`, or of each sequence in a packed axis.
  std::vector<std::int64_t> all_lengths(int axis) const {
    if (is_packed(axis)) return packed_lengths(stored_table(axis), size(axis));
    if (lengths(axis)) return table(axis)->values;
    return std::vector<std::int64_t>(static_cast<std::size_t>(sequence_count(axis)), size(axis));
  }

 private:
  int rank_ = 0;
  const AxisInfo* axes_ = nullptr;
  const std::int64_t* sizes_ = nullptr;
  const Table* tables_ = nullptr;
};

/// Fills in a shape for `operation`, which its errors name. All sizes are set before any lengths.
class DimsWriter : public Dims {
 public:
  DimsWriter(const char* operation, int rank, const AxisInfo* axes, std::int64_t* sizes, Table* tables)
      : Dims(rank, axes, sizes, tables), operation_(operation), writable_sizes_(sizes), writable_tables_(tables) {}

  const char* operation() const { return operation_; }

  void set_size(int axis, std::int64_t value) const {
    if (value < 0) fail<ShapeError>(operation_, {"the size of ", name(axis), " is negative: ", value});
    if (info(axis).size_slot >= 0) {
      writable_sizes_[info(axis).size_slot] = value;
    } else if (value != size(axis)) {
      fail<ShapeError>(operation_, {name(axis), " has the static size ", size(axis), ", but would need ", value});
    }
  }

  void set_mark(int axis, const BeamMark& value) const {
    if (has_mark(axis)) value.write(writable_sizes_ + info(axis).mark_slot);
  }

  void set_table(int axis, Table table) const { writable_tables_[info(axis).table_slot] = std::move(table); }

  void set_origin(int axis, Table table) const { writable_tables_[info(axis).origin_slot] = std::move(table); }

  /// The table with `values` for the ragged `axis`: null if they are all full.
  Table make_table(int axis, std::vector<std::int64_t> values) const {
    for (const std::int64_t value : values) {
      if (value != size(axis)) return std::make_shared<const LengthTable>(LengthTable{std::move(values), 0, nullptr});
    }
    return nullptr;
  }

  /// `length_at(point)` for each sequence along `axis`.
  template <class LengthAt>
  std::vector<std::int64_t> tabulate(int axis, LengthAt length_at) const {
    std::vector<std::int64_t> values(static_cast<std::size_t>(sequence_count(axis)));
    Point point{};
    for_each_point(info(axis).parent_bits, point,
                   [&] { values.data()[sequence_at(axis, point)] = length_at(std::as_const(point)); });
    return values;
  }

  /// Throws unless every offset and stride of the shape fits 64 bits.
  void check_element_count() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < rank(); ++axis) {
      if (size(axis) == 0) continue;
      if (size(axis) > INT64_MAX / count) {
        fail<ShapeError>(operation_, {"the number of elements overflows: ", count, " times the size ", size(axis),
                                      " of ", name(axis)});
      }
      count *= size(axis);
    }
  }

 private:
  const char* operation_;
  std::int64_t* writable_sizes_;
  Table* writable_tables_;
};

/// A shape that another is derived from.
struct Source {
  Dims dims;
  /// For each of its axes, the position of that axis in the derived shape, or -1.
  const int* places = nullptr;

  /// The axis that goes to `place`, or -1.
  int axis_for(int place) const {
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (places[axis] == place) return axis;
    }
    return -1;
  }

  /// A point of the derived shape in this one's terms. Axes that the derived shape lacks are at 0.
  Point trace_back(const Point& derived) const {
    Point point{};
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (places[axis] >= 0) point.data()[axis] = derived.data()[places[axis]];
    }
    return point;
  }
};

}  // namespace axial::detail

// ---- <axial/shape/extents.hpp> ----
// The storage of a shape, and the bridge from its axis types to `Dims`.

namespace axial::detail {

template <class List, class A>
inline constexpr int place_of = mp_contains<List, A>::value ? static_cast<int>(mp_find<List, A>::value) : -1;

/// For each axis of the list `From`, its position in the list `To`, or -1.
template <class From, class To>
struct Places;
template <class... From, class To>
struct Places<mp_list<From...>, To> {
  // The last entry only keeps the array from being empty.
  static constexpr int value[] = {place_of<To, From>..., -1};
  static constexpr AxisBits bits = (AxisBits{0} | ... | (place_of<To, From> < 0 ? 0 : bit(place_of<To, From>)));
};

template <class T, std::size_t N>
struct Slots {
  T values[N]{};

  // No moves: a shape that had given its tables away would call its padding valid.
  Slots() = default;
  Slots(const Slots&) = default;
  Slots& operator=(const Slots&) = default;  // NOLINT(readability-identifier-naming): in its loop
  ~Slots() = default;

  AXIAL_HOST_DEVICE T* slots() { return values; }
  AXIAL_HOST_DEVICE const T* slots() const { return values; }

  bool holds_same(const Slots& other) const {
    bool same = true;
    for (std::size_t i = 0; i < N; ++i) same = same && values[i] == other.values[i];
    return same;
  }
};
template <class T>
struct Slots<T, 0> {
  AXIAL_HOST_DEVICE T* slots() const { return nullptr; }

  bool holds_same(const Slots& /*other*/) const { return true; }
};

template <class Axes>
using WithSizeSlot = mp_remove_if<Axes, IsStatic>;
template <class Axes>
using WithTableSlot = mp_copy_if<Axes, HasLengths>;

template <class A>
struct HoldsBeam : std::is_same<A, Beam> {};
template <class... Parts>
struct HoldsBeam<Merged<Parts...>> : mp_any<HoldsBeam<Parts>...> {};

template <class Axes>
using WithMarkSlot = mp_copy_if<Axes, HoldsBeam>;

template <class A>
struct IsPrimedPacked : mp_false {};
template <class A>
struct IsPrimedPacked<Prime<A>> : mp_or<IsPacked<A>, IsPrimedPacked<A>> {};

template <class Axes>
using WithOriginSlot = mp_copy_if<Axes, IsPrimedPacked>;

template <class Axes>
using SizeSlots = Slots<std::int64_t, mp_size<WithSizeSlot<Axes>>::value>;
/// The sizes, and then the marks.
template <class Axes>
using NumberSlots =
    Slots<std::int64_t, mp_size<WithSizeSlot<Axes>>::value + BeamMark::slot_count * mp_size<WithMarkSlot<Axes>>::value>;
/// The tables, and then the origins.
template <class Axes>
using TableSlots = Slots<Table, mp_size<WithTableSlot<Axes>>::value + mp_size<WithOriginSlot<Axes>>::value>;

template <class Outer, class A>
struct IsPackingOf : mp_false {};
template <class Outer, class Inner>
struct IsPackingOf<Outer, Packed<Outer, Inner>> : mp_true {};

template <class Axes, class A>
inline constexpr PackedParts packed_parts{};
template <class Axes, class Outer, class Inner>
inline constexpr PackedParts packed_parts<Axes, Packed<Outer, Inner>>{
    place_of<Axes, Outer>, place_of<Axes, Inner>,
    static_cast<int>(mp_find_if_q<Axes, mp_bind_front<IsPackingOf, Outer>>::value)};

template <class Axes, class A>
constexpr AxisInfo axis_info() {
  using Parents = ParentsIn<Axes, A>;
  AxisInfo info{};
  info.name = &signature_of<A>;
  info.static_size = static_size_v<A>;
  info.size_slot = place_of<WithSizeSlot<Axes>, A>;
  info.table_slot = place_of<WithTableSlot<Axes>, A>;
  info.mark_slot = HoldsBeam<A>::value ? static_cast<int>(mp_size<WithSizeSlot<Axes>>::value) +
                                             BeamMark::slot_count * place_of<WithMarkSlot<Axes>, A>
                                       : -1;
  info.origin_slot = IsPrimedPacked<A>::value
                         ? static_cast<int>(mp_size<WithTableSlot<Axes>>::value) + place_of<WithOriginSlot<Axes>, A>
                         : -1;
  info.parts = packed_parts<Axes, A>;
  info.ragged = is_ragged_v<A>;
  info.parent_count = static_cast<int>(mp_size<Parents>::value);
  info.parents = Places<Parents, Axes>::value;
  info.parent_bits = Places<Parents, Axes>::bits;
  return info;
}

/// Sizes and lengths for a list of axes, which may be longer than a `Shape`'s: all the axes of one operation.
template <class Axes>
class Extents;

template <class... As>
class Extents<mp_list<As...>> : NumberSlots<mp_list<As...>>, TableSlots<mp_list<As...>> {
  using Axes = mp_list<As...>;
  static constexpr AxisInfo infos[] = {axis_info<Axes, As>()..., AxisInfo{}};

  template <class List>
  friend Dims dims(const Extents<List>& extents);
  template <class List>
  friend DimsWriter writer(const char* operation, Extents<List>& extents);
  template <class List>
  friend bool identical(const Extents<List>& a, const Extents<List>& b);
  template <class A, class List>
  friend std::int64_t extent(const Extents<List>& extents);
};

template <class Axes>
Dims dims(const Extents<Axes>& extents) {
  return {mp_size<Axes>::value, Extents<Axes>::infos, static_cast<const NumberSlots<Axes>&>(extents).slots(),
          static_cast<const TableSlots<Axes>&>(extents).slots()};
}

template <class Axes>
DimsWriter writer(const char* operation, Extents<Axes>& extents) {
  return {operation, mp_size<Axes>::value, Extents<Axes>::infos, static_cast<NumberSlots<Axes>&>(extents).slots(),
          static_cast<TableSlots<Axes>&>(extents).slots()};
}

/// The padded size of `A`, which the optimiser sees through.
template <class A, class Axes>
std::int64_t extent([[maybe_unused]] const Extents<Axes>& extents) {
  if constexpr (is_static_v<A>)
    return static_size_v<A>;
  else
    return static_cast<const NumberSlots<Axes>&>(extents).slots()[place_of<WithSizeSlot<Axes>, A>];
}

/// Whether the two have equal sizes and the very same tables, as those that come from one shape do.
template <class Axes>
bool identical(const Extents<Axes>& a, const Extents<Axes>& b) {
  return static_cast<const NumberSlots<Axes>&>(a).holds_same(b) &&
         static_cast<const TableSlots<Axes>&>(a).holds_same(b);
}

/// The number of elements, padding included.
template <class... Axes>
std::int64_t element_count([[maybe_unused]] const Extents<mp_list<Axes...>>& extents) {
  return (std::int64_t{1} * ... * detail::extent<Axes>(extents));
}

/// The position of `Beam`, else that of an axis which is merged from it, else -1.
template <class Axes>
inline constexpr int beam_place = place_of<Axes, mp_if<mp_contains<Axes, Beam>, Beam, FrontOr<WithMarkSlot<Axes>>>>;

/// Empty for a list without a beam.
template <class Axes>
BeamMark beam_mark([[maybe_unused]] const Extents<Axes>& extents) {
  if constexpr (beam_place<Axes> >= 0)
    return detail::dims(extents).mark(beam_place<Axes>);
  else
    return {};
}

/// `shape` with that `mark`, if it has a beam.
template <class S>
S marked(S shape, [[maybe_unused]] const BeamMark& mark) {
  if constexpr (beam_place<AxesOf<S>> >= 0) detail::writer("Shape", shape).set_mark(beam_place<AxesOf<S>>, mark);
  return shape;
}

/// `shape` for ids that name the positions that `A` has now.
template <class A, class S>
S for_own_positions(S shape) {
  if constexpr (std::is_same_v<A, Beam>) {
    const SearchStep step = detail::beam_mark(shape).step;
    return detail::marked(std::move(shape), {step, step});
  } else {
    return shape;
  }
}

/// `extents` as the source of a shape with the list of axes `To`.
template <class To, class Axes>
Source source_for(const Extents<Axes>& extents) {
  return {detail::dims(extents), Places<Axes, To>::value};
}

/// The same, where its axis `A` has no place, even if `To` has one of that name.
template <class To, class A, class Axes>
Source source_without(const Extents<Axes>& extents) {
  return {detail::dims(extents), Places<mp_replace<Axes, A, void>, To>::value};
}

}  // namespace axial::detail

// ---- <axial/shape/packed_parts.hpp> ----
// A `Packed` axis remembers its sequences, so a shape that has one of its parts too must agree with it.

namespace axial::detail {

/// Checks the axis `inner`, along which the sequences of `packed` lay.
inline void check_packed_inner(const DimsWriter& to, int packed, int outer, int inner) {
  const std::vector<std::int64_t> lengths = to.all_lengths(packed);
  const auto refuse = [&](std::int64_t sequence, const char* what, std::int64_t value) {
    fail<ShapeError>(to.operation(), {"sequence ", sequence, " in ", to.name(packed), " has length ",
                                      lengths.data()[sequence], ", but ", to.name(inner), what, value});
  };
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] > to.size(inner)) refuse(static_cast<std::int64_t>(i), " has size ", to.size(inner));
  }
  if (outer < 0 || !to.is_parent(outer, inner) || !to.lengths(inner)) return;
  to.for_each_sequence(inner, [&](const Point& point) {
    const std::int64_t sequence = point.data()[outer];
    if (to.length(inner, point) != lengths.data()[sequence]) refuse(sequence, " has length ", to.length(inner, point));
  });
}

/// Throws unless each packed axis agrees with those of its parts that `to` has, and with other packings of its batch.
inline void check_packed_parts(const DimsWriter& to) {
  // An axis of nothing without a table, as in a default tensor, says nothing of its sequences.
  const auto says_nothing = [&](int axis) { return !to.stored_table(axis) && to.size(axis) == 0; };
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (!to.is_packed(axis) || says_nothing(axis)) continue;
    const PackedParts& parts = to.info(axis).parts;
    const std::int64_t count = packed_count(to.stored_table(axis));
    if (parts.outer >= 0 && count != to.size(parts.outer)) {
      fail<ShapeError>(to.operation(), {"the number of sequences in ", to.name(axis), " is ", count, ", but ",
                                        to.name(parts.outer), " has size ", to.size(parts.outer)});
    }
    if (!says_nothing(parts.sibling) && count != packed_count(to.stored_table(parts.sibling))) {
      fail<ShapeError>(to.operation(), {"the numbers of sequences in ", to.name(parts.sibling), " and ", to.name(axis),
                                        " differ: ", packed_count(to.stored_table(parts.sibling)), " and ", count});
    }
    if (parts.inner >= 0) check_packed_inner(to, axis, parts.outer, parts.inner);
  }
}

}  // namespace axial::detail

// ---- <axial/shape/meet.hpp> ----
// What happens to sizes and lengths when shapes meet by name.

namespace axial::detail {

/// The table of `from`'s `axis` for its `place` in `to`. It repeats along new parents, and keeps the longest length
/// along parents that are gone.
inline Table carried(const DimsWriter& to, int place, const Source& from, int axis) {
  const Table& table = from.dims.stored_table(axis);
  if (!table) return nullptr;
  const AxisInfo& info = from.dims.info(axis);
  bool same_parents = info.parent_count == to.info(place).parent_count;
  AxisBits gone = 0;
  for (int i = 0; i < info.parent_count; ++i) {
    const int parent = from.places[info.parents[i]];
    same_parents = same_parents && parent == to.info(place).parents[i];
    if (parent < 0) gone |= bit(info.parents[i]);
  }
  if (same_parents) return table;
  return to.make_table(place, to.tabulate(place, [&](const Point& derived) {
    Point point = from.trace_back(derived);
    std::int64_t longest = 0;
    from.dims.for_each_point(gone, point, [&] {
      const std::int64_t length = from.dims.length(axis, point);
      if (length > longest && from.dims.is_valid(point, info.parent_bits)) longest = length;
    });
    return longest;
  }));
}

/// Sets a size, or checks it if the axis is among the `known` ones.
inline void agree_on_size(const DimsWriter& to, int place, std::int64_t size, AxisBits& known) {
  if ((known & bit(place)) == 0) {
    to.set_size(place, size);
    known |= bit(place);
  } else if (size != to.size(place)) {
    fail<ShapeError>(to.operation(), {"the sizes of ", to.name(place), " differ: ", to.size(place), " and ", size});
  }
}

/// Throws unless two tables for the packed `axis` of `dims` have the same sequences.
inline void check_same_packing(const char* operation, const Dims& dims, int axis, const Table& a, const Table& b) {
  if (same_packing(a, b, dims.size(axis))) return;
  if (packed_count(a) != packed_count(b)) {
    fail<ShapeError>(operation, {"the numbers of sequences in ", dims.name(axis), " differ: ", packed_count(a), " and ",
                                 packed_count(b)});
  }
  const std::vector<std::int64_t> ours = packed_lengths(a, dims.size(axis));
  const std::vector<std::int64_t> theirs = packed_lengths(b, dims.size(axis));
  std::size_t i = 0;
  while (ours[i] == theirs[i]) ++i;
  fail<ShapeError>(operation, {"the lengths in ", dims.name(axis), " differ: ", ours[i], " and ", theirs[i],
                               " for sequence ", static_cast<std::int64_t>(i)});
}

/// The same as `agree_on_size` for `from`'s `axis`, and for what else it remembers.
inline void agree_on_axis(const DimsWriter& to, const Source& from, int axis, AxisBits& known) {
  const int place = from.places[axis];
  if (from.dims.has_mark(axis)) to.set_mark(place, common_mark(to.operation(), to.mark(place), from.dims.mark(axis)));
  agree_on_size(to, place, from.dims.size(axis), known);
  if (!to.has_origin(place) || !from.dims.has_origin(axis) || !from.dims.origin(axis)) return;
  if (!to.origin(place)) to.set_origin(place, from.dims.origin(axis));
  check_same_packing(to.operation(), to, place, to.origin(place), from.dims.origin(axis));
}

inline void meet_sizes(const DimsWriter& to, const Source& from, AxisBits& known) {
  for (int axis = 0; axis < from.dims.rank(); ++axis) {
    if (from.places[axis] >= 0) agree_on_axis(to, from, axis, known);
  }
}

inline int shared_parent_count(const Source& from, int axis) {
  const AxisInfo& info = from.dims.info(axis);
  int count = 0;
  for (int i = 0; i < info.parent_count; ++i) count += from.places[info.parents[i]] >= 0 ? 1 : 0;
  return count;
}

/// Checks the lengths of `from`'s `axis` against those settled in `to`: equal if `exact`, and else long enough.
inline void check_lengths(const DimsWriter& to, int place, const Source& from, int axis, bool exact) {
  const Table theirs = carried(to, place, from, axis);
  if (theirs == to.stored_table(place) || (!exact && !theirs)) return;
  if (to.is_packed(place)) return check_same_packing(to.operation(), to, place, to.stored_table(place), theirs);
  to.for_each_sequence(place, [&](const Point& point) {
    const std::int64_t sequence = to.sequence_at(place, point);
    const std::int64_t needed = to.length(place, point);
    const std::int64_t found = theirs ? theirs->values.data()[sequence] : to.size(place);
    if (found == needed || (!exact && found > needed)) return;
    fail<ShapeError>(to.operation(), {"the lengths of ", to.name(place), " differ: ", needed, " and ", found,
                                      " for sequence ", sequence});
  });
}

/// Gives each axis of `to`, but for the `settled` ones, the lengths of the source in which it has the most parents,
/// and checks the other sources against them.
inline void meet_lengths(const DimsWriter& to, const Source* sources, int count, AxisBits settled = 0) {
  std::array<int, max_joint_rank> leaders{};
  for (int place = 0; place < to.rank(); ++place) {
    int& leader = leaders.data()[place] = -1;
    if (to.info(place).table_slot < 0 || (settled & bit(place)) != 0) continue;
    for (int i = 0, most = -1; i < count; ++i) {
      const int axis = sources[i].axis_for(place);
      if (axis < 0 || shared_parent_count(sources[i], axis) <= most) continue;
      most = shared_parent_count(sources[i], axis);
      leader = i;
    }
    if (leader >= 0) to.set_table(place, carried(to, place, sources[leader], sources[leader].axis_for(place)));
  }
  // Only now is it known which sequences lie in the padding of a ragged parent, and so do not count.
  for (int place = 0; place < to.rank(); ++place) {
    const int leader = leaders.data()[place];
    if (leader < 0) continue;
    const int most = shared_parent_count(sources[leader], sources[leader].axis_for(place));
    for (int i = 0; i < count; ++i) {
      const int axis = sources[i].axis_for(place);
      if (i == leader || axis < 0) continue;
      check_lengths(to, place, sources[i], axis, shared_parent_count(sources[i], axis) == most);
    }
  }
}

/// The axes of one operation, which may relate a packed batch to another batch.
inline void meet_axes(const DimsWriter& to, std::initializer_list<Source> sources) {
  AxisBits known = 0;
  for (const Source& source : sources) meet_sizes(to, source, known);
  // One source has had its count checked. The joint axes of a product may overflow where its result does not,
  // but no such product could finish.
  if (sources.size() > 1) to.check_element_count();
  meet_lengths(to, sources.begin(), static_cast<int>(sources.size()));
}

/// The axes of a shape.
inline void meet(const DimsWriter& to, std::initializer_list<Source> sources) {
  meet_axes(to, sources);
  check_packed_parts(to);
}

/// Fills `to` from the shapes `from...`, by name, and throws `ShapeError` where they disagree.
template <class Axes, class... From>
void meet_into([[maybe_unused]] const char* operation, [[maybe_unused]] Extents<Axes>& to,
               [[maybe_unused]] const Extents<From>&... from) {
  if constexpr (!mp_all_of<Axes, IsStatic>::value) {
    detail::meet_axes(detail::writer(operation, to), {detail::source_for<Axes>(from)...});
  }
}

/// The list `Axes` with the sizes and lengths of `from...`: what one operation ranges over.
template <class Axes, class... From>
Extents<Axes> joint(const char* operation, const Extents<From>&... from) {
  Extents<Axes> result;
  detail::meet_into(operation, result, from...);
  return result;
}

/// Whether two shapes of one type have the same sizes and lengths.
inline bool same_dims(const Dims& a, const Dims& b) {
  bool same = true;
  for (int axis = 0; axis < a.rank(); ++axis) same = same && a.size(axis) == b.size(axis);
  for (int axis = 0; same && axis < a.rank(); ++axis) {
    if (a.info(axis).table_slot < 0 || a.stored_table(axis) == b.stored_table(axis)) continue;
    if (a.is_packed(axis)) same = same_packing(a.stored_table(axis), b.stored_table(axis), a.size(axis));
    a.for_each_sequence(axis,
                        [&](const Point& point) { same = same && a.length(axis, point) == b.length(axis, point); });
  }
  return same;
}

}  // namespace axial::detail

// ---- <axial/shape/size.hpp> ----
// What a `Shape` is built from.

namespace axial {

/// The size of `A`; for a ragged axis, its padded size.
template <class A>
struct Size {
  std::int64_t value;

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit Size(Integer size) : value(static_cast<std::int64_t>(size)) {}
};

/// The lengths of the sequences along `A`, row-major over its parents in their declared order.
template <class A>
struct Lengths {
  std::vector<std::int64_t> values;

  template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
  explicit Lengths(Integers... lengths) : values{static_cast<std::int64_t>(lengths)...} {}

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  explicit Lengths(const std::vector<Integer>& lengths) : values(lengths.begin(), lengths.end()) {}
};

namespace detail {

/// The longest of `lengths`, none of which may be negative.
inline std::int64_t longest_of(const DimsWriter& to, int axis, const std::vector<std::int64_t>& lengths) {
  std::int64_t longest = 0;
  for (const std::int64_t length : lengths) {
    if (length < 0) fail<ShapeError>(to.operation(), {"a length of ", to.name(axis), " is negative: ", length});
    if (length > longest) longest = length;
  }
  return longest;
}

/// Gives a ragged axis lengths that come from the user.
inline void set_lengths(const DimsWriter& to, int axis, const std::vector<std::int64_t>& lengths) {
  const auto count = static_cast<std::int64_t>(lengths.size());
  if (count != to.sequence_count(axis)) {
    fail<ShapeError>(to.operation(), {to.name(axis), " needs ", to.sequence_count(axis),
                                      " lengths, one for each entry of its parents, but got ", count});
  }
  const std::int64_t longest = longest_of(to, axis, lengths);
  if (longest > to.size(axis)) {
    fail<ShapeError>(to.operation(),
                     {"the length ", longest, " of ", to.name(axis), " exceeds its padded size ", to.size(axis)});
  }
  to.set_table(axis, to.make_table(axis, lengths));
}

/// Makes a packed axis remember the `lengths` of its sequences, and returns their sum.
inline std::int64_t set_packed_lengths(const DimsWriter& to, int axis, std::vector<std::int64_t> lengths,
                                       std::int64_t padded_size) {
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    if (length > INT64_MAX - total) {
      fail<ShapeError>(to.operation(), {"the size of ", to.name(axis), " overflows: ", total, " plus ", length});
    }
    total += length;
  }
  to.set_table(axis, std::make_shared<const LengthTable>(LengthTable{std::move(lengths), padded_size, nullptr}));
  return total;
}

/// Collects the arguments of a `Shape`'s constructor, which come in any order.
class ShapeBuilder {
 public:
  /// `shapes` has room for each argument that is one.
  ShapeBuilder(const DimsWriter& to, Source* shapes) : to_(to), shapes_(shapes) {}

  void add_size(int axis, std::int64_t size) { agree_on_size(to_, axis, size, sized_); }

  void add_lengths(int axis, const std::vector<std::int64_t>& lengths) {
    lengths_.data()[axis] = &lengths;
    with_lengths_ |= bit(axis);
  }

  void add_shape(const Source& shape) {
    meet_sizes(to_, shape, sized_);
    shapes_[shape_count_++] = shape;
  }

  void finish() {
    for (int axis = 0; axis < to_.rank(); ++axis) {
      const std::vector<std::int64_t>* lengths = lengths_.data()[axis];
      if (!lengths) continue;
      const std::int64_t longest = longest_of(to_, axis, *lengths);
      if (to_.is_packed(axis)) add_size(axis, set_packed_lengths(to_, axis, *lengths, longest));
      if ((sized_ & bit(axis)) == 0) add_size(axis, longest);
    }
    to_.check_element_count();
    for (int axis = 0; axis < to_.rank(); ++axis) {
      if (lengths_.data()[axis] && !to_.is_packed(axis)) set_lengths(to_, axis, *lengths_.data()[axis]);
    }
    meet_lengths(to_, shapes_, shape_count_, with_lengths_);
    check_packed_parts(to_);
  }

 private:
  DimsWriter to_;
  AxisBits sized_ = 0;
  AxisBits with_lengths_ = 0;
  std::array<const std::vector<std::int64_t>*, max_rank> lengths_{};
  Source* shapes_;
  int shape_count_ = 0;
};

}  // namespace detail
}  // namespace axial

// ---- <axial/shape/shape.hpp> ----

namespace axial {
namespace detail {

/// Selects the constructors that leave an object for the library to fill in.
struct Unset {};

template <class Part>
using IsShapePart =
    mp_bool<mp_similar<Part, Size<void>>::value || mp_similar<Part, Lengths<void>>::value || is_shape_v<Part>>;

/// Bare numbers and tensors reach the constructors too, so that they get our message.
template <class Part>
inline constexpr bool is_shape_argument_v =
    IsShapePart<Part>::value || std::is_arithmetic_v<Part> || is_operand_v<Part>;

/// The axes of those `Parts...` that are a `Kind`.
template <template <class...> class Kind, class... Parts>
using AxesGivenAs = mp_transform<mp_front, mp_copy_if_q<mp_list<Parts...>, mp_bind_back<mp_similar, Kind<void>>>>;

template <class S, class... Parts>
struct ConstructImpl {
  using type = FirstError<Ok, Parts..., NoneOf<mp_remove_if<mp_list<Parts...>, IsShapePart>, errors::NotAShapePart, S>,
                          KeepsShardedParents<Parts, Without<AxesOf<S>, AxesGivenAs<Lengths, Parts...>>>...,
                          Construct<S, AxesGivenAs<Size, Parts...>, AxesGivenAs<Lengths, Parts...>,
                                    mp_append<mp_list<>, AxesOf<Parts>...>>>;
};

}  // namespace detail

namespace rules {

/// `S`, if sizes, lengths and shapes of the types `Parts...` say all that it needs.
template <class S, class... Parts>
using Construct = typename detail::ConstructImpl<S, Parts...>::type;

}  // namespace rules

AXIAL_BEGIN_SENTENCES

/// The run-time sizes and lengths of `Axes...`. Static axes take no space.
template <class... Axes>
class Shape : public detail::Extents<detail::mp_list<Axes...>>, public detail::LayoutMembers<Shape<Axes...>> {
  using List = detail::mp_list<Axes...>;
  static_assert(sizeof(detail::mp_if_c<is_error_v<detail::MakeShape<List>>, detail::MakeShape<List>, int>) > 0);

 public:
  /// Picks what it needs, by name, from `Size<A>{n}`, `Lengths<A>{...}` and other shapes, in any order.
  /// Throws `ShapeError` if they are impossible or disagree; `Lengths` replace those of a shape.
  template <class... Parts,
            std::enable_if_t<sizeof...(Parts) != 1 && (detail::is_shape_argument_v<Parts> && ...), int> = 0>
  AXIAL_RAISES Shape(const Parts&... parts) {
    using Rule = rules::Construct<Shape, Parts...>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      build(parts...);
  }

  template <class Part, std::enable_if_t<detail::is_shape_argument_v<Part>, int> = 0>
  AXIAL_RAISES explicit Shape(const Part& part) {
    using Rule = rules::Construct<Shape, Part>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      build(part);
  }

  // Only an implicit conversion from another shape ends here.
  // clang-format off
  template <class Others, class To = Shape>
  Shape(const detail::Extents<Others>& x) AXIAL_REFUSED(x, "axial: the types differ. Fix the declared type, or build one shape from the other, as in Shape<Axes...>{shape}.");
  // clang-format on

  explicit Shape(detail::Unset) {}
  Shape(const detail::InvalidShape&) {}

  template <class I>
  AXIAL_RAISES std::int64_t operator[](const I& /*position*/) const {
    return sizeof(errors::SizeByNumber<Shape, I>);
  }

  friend bool operator==(const Shape& a, const Shape& b) { return detail::same_dims(detail::dims(a), detail::dims(b)); }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  template <class... Parts>
  void build(const Parts&... parts) {
    detail::Source shapes[sizeof...(Parts) + 1];
    detail::ShapeBuilder builder(detail::writer("Shape", *this), shapes);
    (add(builder, parts), ...);
    builder.finish();
  }

  template <class A>
  static void add(detail::ShapeBuilder& builder, const Size<A>& size) {
    builder.add_size(detail::place_of<List, A>, size.value);
  }
  template <class A>
  static void add(detail::ShapeBuilder& builder, const Lengths<A>& lengths) {
    builder.add_lengths(detail::place_of<List, A>, lengths.values);
  }
  template <class... Others>
  static void add(detail::ShapeBuilder& builder, const Shape<Others...>& other) {
    builder.add_shape(detail::source_for<List>(other));
  }
};

AXIAL_END_SENTENCES

namespace detail {

template <class X>
const auto& shape_of(const X& x) {
  if constexpr (is_shape_v<X>)
    return x;
  else
    return x.shape();
}

/// Copies `first` if it has the `Axes`, and each of the `rest` is identical to it or has no axes.
template <class Axes, class First, class... Rest>
bool take_common([[maybe_unused]] Extents<Axes>& to, [[maybe_unused]] const Extents<First>& first,
                 [[maybe_unused]] const Extents<Rest>&... rest) {
  if constexpr (std::is_same_v<First, Axes>) {
    [[maybe_unused]] const auto agrees = [&](const auto& other) {
      if constexpr (std::is_same_v<decltype(other), const Extents<Axes>&>)
        return detail::identical(first, other);
      else
        return true;
    };
    if (!(agrees(rest) && ...)) return false;
    to = first;
  }
  return std::is_same_v<First, Axes>;
}

/// The shape `S` with the sizes and lengths of `from...`, which must agree.
template <class S, class... From>
S derive(const char* operation, const Extents<From>&... from) {
  S shape{Unset{}};
  if constexpr (sizeof...(From) > 0 && ((std::is_same_v<From, AxesOf<S>> || mp_empty<From>::value) && ...)) {
    if (detail::take_common<AxesOf<S>>(shape, from...)) return shape;
  }
  if constexpr (!std::is_same_v<mp_list<From...>, mp_list<AxesOf<S>>>) {
    detail::meet_into(operation, shape, from...);
    if constexpr (mp_any_of<AxesOf<S>, IsPacked>::value) check_packed_parts(detail::writer(operation, shape));
  }
  return shape;
}

}  // namespace detail
}  // namespace axial

// ---- <axial/shape/layout_copies.hpp> ----
// The layout copies. Each gives a shape for a shape, and a new dense tensor for a tensor or view.

namespace axial {
namespace detail {

/// Puts the data of an `X` into a new shape. The tensor layer specialises it.
template <class X>
struct Relayout {
  template <class S>
  static S apply(const char* /*operation*/, const X& /*x*/, S shape) {
    return shape;
  }

  template <class Rule, class... Xs>
  static auto fail(const char* /*operation*/, const Xs&... /*xs*/) {
    return mp_if_c<is_shape_v<X>, InvalidShape, Invalid>{};
  }
};

template <class Rule, class X, class... Target>
auto relayout(const char* operation, const X& x, const Target&... target) {
  if constexpr (is_error_v<Rule>) {
    return Relayout<X>::template fail<Rule>(operation, x, target...);
  } else if constexpr (sizeof...(Target) == 0) {
    return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, detail::shape_of(x)));
  } else {
    const auto both = detail::joint<Union<AxesOf<mp_front<mp_list<Target...>>>, AxesOf<X>>>(
        operation, detail::shape_of(x), detail::shape_of(target)...);
    // Data that is repeated takes the target's lengths. Otherwise it keeps its own, which may be longer.
    if constexpr (mp_empty<Without<Within<AxesOf<Rule>, NamesOf<Rule>>, AxesOf<X>>>::value) {
      return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, detail::shape_of(x)));
    } else {
      return Relayout<X>::apply(operation, x, detail::derive<Rule>(operation, both));
    }
  }
}

}  // namespace detail

/// Moves `A` to `Position`, which counts from the end if it is negative.
template <class A, int Position, class X, detail::if_shaped<X> = 0>
auto copy_move_axis(const X& x) {
  using Rule = rules::MoveAxis<detail::Usable<X>, A, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Gives `x` the axis order of `target`, with `Broadcast<A>` for each axis that it lacks.
template <class X, class Target, detail::if_shaped<X> = 0>
auto copy_compatible_to(const X& x, const Target& target) {
  using Rule = rules::CompatibleTo<detail::Usable<X>, shape_t<Target>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x, target);
}

/// Gives `x` the axes of `target`, repeating its data along those that it lacks.
template <class X, class Target, detail::if_shaped<X> = 0>
auto copy_compatible_to(const X& x, const Target& target, UnbroadcastTag) {
  using Rule = rules::UnbroadcastTo<detail::Usable<X>, shape_t<Target>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x, target);
}

/// Moves the axis with the batch role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_batch_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, BatchRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the axis with the time role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_time_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, TimeRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the axis with the feature role to `Position`.
template <int Position, class X, detail::if_shaped<X> = 0>
auto copy_with_feature_dim_axis(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, FeatureRole, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the batch axis to the front.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_major(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, BatchRole, 0>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the time axis to the front.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_time_major(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, TimeRole, 0>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves the feature axis to the end.
template <class X, detail::if_shaped<X> = 0>
auto copy_with_feature_last(const X& x) {
  using Rule = rules::MoveRole<detail::Usable<X>, FeatureRole, -1>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Batch, then feature, then the rest.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_feature_major(const X& x) {
  using Rule = rules::BatchFeatureMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Moves batch and time to the front, in their present order.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_bt_or_tb_major(const X& x) {
  using Rule = rules::BtOrTbMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Batch, run-time axes, static axes, features; each group keeps its order.
template <class X, detail::if_shaped<X> = 0>
auto copy_as_batch_spatial_major(const X& x) {
  using Rule = rules::BatchSpatialMajor<detail::Usable<X>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

}  // namespace axial

// ---- <axial/shape/add_axes.hpp> ----
// Copies with an axis more or fewer. Each gives a shape for a shape, and a new tensor for a tensor or view.

namespace axial {

/// The position at which `copy_add_dim_by_tag<A>` adds to `X`.
template <class X, class A>
constexpr int get_default_new_axis_for_dim_tag() {
  using Rule = detail::FirstError<shape_t<X>, detail::Require<is_axis_v<A>, errors::NotAnAxis<A>>>;
  return detail::default_place<detail::AxesOf<X>, A>() + 0 * static_cast<int>(sizeof(Rule));
}

/// Adds `Broadcast<A>`. By default a batch axis goes first and a beam after it; a feature after the features, else
/// last; a run-time axis after the last run-time spatial axis; anything else after the last spatial axis, else before
/// the features, else last.
template <class A, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_dim_by_tag(const X& x) {
  using Rule = rules::AddAxis<detail::Usable<X>, A, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Adds `Broadcast<Batch>`.
template <int Position = 0, class X, detail::if_shaped<X> = 0>
auto copy_add_batch_dim(const X& x) {
  using Rule = rules::AddBatchAxis<detail::Usable<X>, Position>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// `copy_add_dim_by_tag` for a spatial axis.
template <class A = Time, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_spatial_dim(const X& x) {
  using Rule =
      detail::FirstError<detail::Usable<X>, detail::OfRole<A, Spatial>, rules::AddAxis<detail::Usable<X>, A, Position>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// `copy_add_dim_by_tag` for a feature axis.
template <class A = Feature<1>, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto copy_add_feature_dim(const X& x) {
  using Rule = detail::FirstError<detail::Usable<X>, detail::OfRole<A, FeatureRole>,
                                  rules::AddAxis<detail::Usable<X>, A, Position>>;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Drops `Axes...`, which have the static size 1; with none named, all such axes.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto copy_squeeze_axes(const X& x) {
  using Rule = typename detail::SqueezeImpl<detail::Usable<X>, Axes...>::Known;
  (void)sizeof(detail::Raised<Rule, X>);
  return detail::relayout<Rule>(__func__, x);
}

/// Repeats each entry of the batch along `Beam`, which goes after it. If `x` has that axis, its size must agree.
template <class X, detail::if_shaped<X> = 0>
auto copy_extend_with_beam([[maybe_unused]] const X& x, [[maybe_unused]] Size<Beam> beam) {
  using Rule = rules::ExtendWithBeam<detail::Usable<X>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Raised<Rule, X>);
    return detail::relayout<Rule>(__func__, x);
  } else {
    return detail::Relayout<X>::apply(
        __func__, x, detail::derive<Rule>("copy_extend_with_beam", detail::shape_of(x), Shape<Beam>{beam}));
  }
}

}  // namespace axial

// ---- <axial/shape/description.hpp> ----
// Axes that a text names, as in a configuration file.

namespace axial {

/// Positions of axes, each once, as a range of `int`.
class AxisPositions {
 public:
  constexpr const int* begin() const { return positions_; }
  constexpr const int* end() const { return positions_ + count_; }
  constexpr std::size_t size() const { return count_; }
  constexpr bool empty() const { return count_ == 0; }
  constexpr int operator[](std::size_t i) const { return positions_[i]; }

  /// Appends a position from 0 to 11, unless it is there.
  constexpr void add(int position) {
    for (const int present : *this) {
      if (present == position) return;
    }
    positions_[count_++] = position;
  }

 private:
  int positions_[max_rank] = {};
  std::size_t count_ = 0;
};

namespace detail {

/// Text in lower case, for constant expressions. What does not fit is dropped.
class Lowered {
 public:
  constexpr void operator+=(char letter) {
    if (size_ < sizeof letters_)
      letters_[size_++] = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  constexpr bool empty() const { return size_ == 0; }
  constexpr char back() const { return letters_[size_ - 1]; }
  constexpr void pop_back() { --size_; }
  constexpr std::string_view view() const { return {letters_, size_}; }

 private:
  char letters_[512] = {};
  std::size_t size_ = 0;
};

/// The kinds that an axis is of, one bit each.
enum Sort : unsigned {
  any_sort = 1,
  batch_sort = 2,
  time_sort = 4,
  feature_sort = 8,
  spatial_sort = 16,
  static_sort = 32,
  primed_sort = 64
};

struct DescribedAxis {
  unsigned sorts;
  Signature name;
};

template <class A>
constexpr DescribedAxis described() {
  return {any_sort | (has_role_v<A, BatchRole> ? batch_sort : 0U) | (has_role_v<A, TimeRole> ? time_sort : 0U) |
              (has_role_v<A, FeatureRole> ? feature_sort : 0U) | (IsSpatial<A>::value ? spatial_sort : 0U) |
              (is_static_v<A> ? static_sort : 0U) | (IsPrime<A>::value ? primed_sort : 0U),
          &signature_of<A>};
}

class Description {
 public:
  constexpr Description(const DescribedAxis* axes, int rank) : axes_(axes), rank_(rank) {}

  constexpr AxisPositions all(std::string_view text) {
    text_ = text;
    if (text == "()") return {};
    for (std::size_t begin = 0; begin < text.size();) {
      const std::size_t comma = text.find(',', begin);
      const std::size_t end = comma == std::string_view::npos ? text.size() : comma;
      Lowered word;
      for (const char letter : text.substr(begin, end - begin)) {
        if (letter != ' ') word += letter;
      }
      add(word.view());
      begin = end + 1;
    }
    return found_;
  }

  constexpr AxisPositions all(int position) {
    text_ = "a position";
    found_.add(nth(having(any_sort), position));
    return found_;
  }

  template <class Text>
  constexpr int one(Text text) {
    require(all(text).size() == 1, "does not name exactly one axis");
    return found_[0];
  }

 private:
  constexpr void require(bool holds, const char* problem) const {
    // clang-format off
    if (!holds) refuse(problem);  // axial: this description names no axes of the shape. Check it against the reference.
    // clang-format on
  }

  [[noreturn]] void refuse(const char* problem) const {
    std::string axes;
    for (int axis = 0; axis < rank_; ++axis) axes += (axis > 0 ? ", " : "") + type_in(axes_[axis].name());
    fail<ShapeError>("get_axes_from_description",
                     {"\"", std::string(text_).c_str(), "\" ", problem, " in [", axes.c_str(), "]"});
  }

  constexpr AxisPositions having(unsigned wanted, unsigned unwanted = 0) const {
    AxisPositions positions;
    for (int axis = 0; axis < rank_; ++axis) {
      if ((axes_[axis].sorts & wanted) != 0 && (axes_[axis].sorts & unwanted) == 0) positions.add(axis);
    }
    return positions;
  }

  /// The one axis with a role, an unprimed one if there is any.
  constexpr int with_role(Sort role) const {
    const AxisPositions best = having(role, having(role, primed_sort).empty() ? 0U : primed_sort);
    require(!best.empty(),
            role == batch_sort ? "needs a batch axis, and there is none" : "needs a time axis, and there is none");
    require(best.size() == 1, "needs one axis with a role, and there are several");
    return best[0];
  }

  constexpr int nth(const AxisPositions& among, int number) const {
    const auto count = static_cast<int>(among.size());
    require(-count <= number && number < count, "is out of range");
    return among.begin()[number < 0 ? number + count : number];
  }

  constexpr int number_in(std::string_view word) const {
    const bool negative = !word.empty() && word[0] == '-';
    const std::string_view digits = word.substr(negative ? 1 : 0);
    require(!digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos,
            "is no description of axes");
    int number = 0;
    for (const char digit : digits) number = number > max_rank ? number : 10 * number + (digit - '0');
    return negative ? -number : number;
  }

  constexpr void add(const AxisPositions& positions, int left_out = -1) {
    for (const int position : positions) {
      if (position != left_out) found_.add(position);
    }
  }

  constexpr void add_named(std::string_view part) {
    AxisPositions matches;
    for (const int axis : having(spatial_sort)) {
      if (type_in<Lowered>(axes_[axis].name()).view().find(part) != std::string_view::npos) matches.add(axis);
    }
    require(matches.size() == 1, "does not match the name of exactly one spatial axis");
    add(matches);
  }

  constexpr void add(std::string_view word) {
    const std::size_t colon = word.find(':');
    const bool is_numbered = colon != std::string_view::npos;
    const std::string_view head = word.substr(0, colon);
    const auto add_group = [&](const AxisPositions& group) {
      if (is_numbered) return found_.add(nth(group, number_in(word.substr(colon + 1))));
      add(group);
    };
    if (head == "spatial" || (head == "s" && is_numbered)) return add_group(having(spatial_sort));
    if (head == "dyn" || head == "dynamic" || (head == "d" && is_numbered))
      return add_group(having(any_sort, static_sort | batch_sort));
    if (head == "static") return add_group(having(static_sort, batch_sort));
    if (head == "except_batch" && is_numbered) return add_group(having(any_sort, batch_sort));
    if (head == "stag" && is_numbered) return add_named(word.substr(colon + 1));
    if (word == "*") return add(having(any_sort));
    if (word == "batch") return add("b");
    if (word == "time" || (word == "t?" && !having(time_sort).empty())) return add("t");
    if (word == "t?") return;
    if (word == "feature" || word == "non_spatial") return add("f");
    if (word == "spatial_except_time") return add(having(spatial_sort), with_role(time_sort));
    if (word == "except_batch") return add(having(any_sort), with_role(batch_sort));
    if (word == "except_time") {
      with_role(batch_sort);
      return add(having(any_sort, batch_sort), having(time_sort).empty() ? -1 : with_role(time_sort));
    }
    if (word.find_first_not_of("btf") != std::string_view::npos)
      return found_.add(nth(having(any_sort), number_in(word)));
    for (const char letter : word) {
      if (letter == 'f')
        add(having(feature_sort));
      else
        found_.add(with_role(letter == 'b' ? batch_sort : time_sort));
    }
  }

  const DescribedAxis* axes_;
  int rank_;
  std::string_view text_;
  AxisPositions found_;
};

template <class Axes>
struct DescribedAxes;
template <class... Axes>
struct DescribedAxes<mp_list<Axes...>> {
  static constexpr DescribedAxis value[] = {described<Axes>()..., {}};
};

}  // namespace detail

/// The positions in `X` of the axes that a text or an `int` names; docs/reference.md lists the forms. A bad description
/// throws `ShapeError`, which in a constant expression stops the build.
template <class X, class Text>
constexpr AxisPositions get_axes_from_description(const Text& description) {
  (void)sizeof(shape_t<X>);
  return detail::Description(detail::DescribedAxes<detail::AxesOf<X>>::value, rank_v<X>).all(description);
}

/// The same for a description of exactly one axis.
template <class X, class Text>
constexpr int get_axis_from_description(const Text& description) {
  (void)sizeof(shape_t<X>);
  return detail::Description(detail::DescribedAxes<detail::AxesOf<X>>::value, rank_v<X>).one(description);
}

}  // namespace axial

// ---- <axial/shape/print.hpp> ----

#include <iosfwd>

namespace axial {
namespace detail {

/// The name of an axis, for a place where an equals sign follows. A bare `Prime<Time>=12` would read as ">= 12".
inline std::string before_equals(const std::string& name) { return name.back() == '>' ? '(' + name + ')' : name; }

/// Programs compare and parse the `printed` form, so only pictures and their tables have the parentheses.
enum class Notation : std::uint8_t { printed, drawn };

/// As in `Batch=2` and `Hidden:256`.
inline std::string describe_axis(const std::string& name, bool is_static, std::int64_t size, Notation notation) {
  return (is_static ? name + ':' : (notation == Notation::drawn ? before_equals(name) : name) + '=') +
         std::to_string(size);
}

inline std::string describe(const Dims& dims, Notation notation = Notation::printed) {
  constexpr std::size_t most_lengths = 16;
  std::string text = "[";
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (axis > 0) text += ", ";
    text += describe_axis(type_in(dims.name(axis)()), dims.info(axis).size_slot < 0, dims.size(axis), notation);
    if (dims.info(axis).table_slot < 0 || !dims.table(axis)) continue;
    const std::vector<std::int64_t>& lengths = dims.table(axis)->values;
    text += '{';
    for (std::size_t i = 0; i < lengths.size() && i < most_lengths; ++i) {
      if (i > 0) text += ',';
      text += std::to_string(lengths[i]);
    }
    text += lengths.size() > most_lengths ? ",...}" : "}";
  }
  return text + ']';
}

}  // namespace detail

/// As in `[Batch=2, Time=5{5,3}, Hidden:256]`: a colon marks a static size, and braces hold lengths.
template <class... Axes>
std::string to_string(const Shape<Axes...>& shape) {
  return detail::describe(detail::dims(shape));
}

template <class Traits, class X, std::enable_if_t<detail::is_shape_v<X>, int> = 0>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, [[maybe_unused]] const X& shape) {
  if constexpr (is_error_v<X>)
    return out;
  else
    return out << axial::to_string(shape);
}

template <class Traits, class A>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, Index<A> index) {
  return out << index.value;
}

}  // namespace axial

// ---- <axial/shape/queries.hpp> ----
// Questions to a shape, tensor or view.

#include <vector>  // It has the tags of iterators, and <iterator> is slow to compile.

namespace axial {

/// The size of `A`; for a ragged axis, its padded size.
template <class A, class X, detail::if_shaped<X> = 0>
auto size([[maybe_unused]] const X& x) {
  // Only a shard that is named as one gives the size of this rank's part.
  using Rule = detail::mp_if_c<has_axis_v<X, A>, detail::Found<shape_t<X>, A>, detail::Present<shape_t<X>, A>>;
  if constexpr (is_error_v<Rule>)
    return std::int64_t{sizeof(detail::Diagnosis<Rule>)};
  else
    return detail::extent<A>(detail::shape_of(x));
}

/// The length of each sequence along `A`, row-major over those of its parents that `x` has. A `Packed` axis gives
/// the lengths that it remembers, and an axis that is not ragged is one sequence.
template <class A, class X, detail::if_shaped<X> = 0>
auto lengths([[maybe_unused]] const X& x) {
  using Rule = detail::Found<shape_t<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<std::int64_t>(sizeof(detail::Diagnosis<Rule>));
  else
    return detail::dims(detail::shape_of(x)).all_lengths(axis_position_v<X, A>);
}

/// The positions from 0 up to a length, as `Index<A>`.
template <class A>
class IndexRange {
 public:
  class iterator {  // NOLINT(readability-identifier-naming): the standard's spelling
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Index<A>;
    using difference_type = std::int64_t;
    using pointer = const Index<A>*;
    using reference = Index<A>;

    iterator() = default;
    AXIAL_HOST_DEVICE explicit iterator(std::int64_t position) : index_(position) {}
    AXIAL_HOST_DEVICE Index<A> operator*() const { return index_; }
    AXIAL_HOST_DEVICE iterator& operator++() {
      ++index_;
      return *this;
    }
    AXIAL_HOST_DEVICE iterator operator++(int) { return iterator(index_.value++); }
    AXIAL_HOST_DEVICE bool operator==(iterator other) const { return index_ == other.index_; }
    AXIAL_HOST_DEVICE bool operator!=(iterator other) const { return index_ != other.index_; }

   private:
    Index<A> index_;
  };

  AXIAL_HOST_DEVICE explicit IndexRange(std::int64_t length) : length_(length) {}
  AXIAL_HOST_DEVICE iterator begin() const { return iterator(0); }
  AXIAL_HOST_DEVICE iterator end() const { return iterator(length_); }
  AXIAL_HOST_DEVICE std::int64_t size() const { return length_; }

 private:
  std::int64_t length_;
};

namespace detail {

/// Throws `IndexError` unless `point` is a valid position on each of the `known` axes.
inline void check_point(const char* operation, const Dims& dims, const Point& point, AxisBits known) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const std::int64_t position = point.data()[axis];
    if ((known & bit(axis)) == 0 || (0 <= position && position < dims.size(axis))) continue;
    fail<IndexError>(operation, {"position ", position, " is outside ", dims.name(axis), " of size ", dims.size(axis)});
  }
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const AxisBits needed = dims.info(axis).parent_bits | bit(axis);
    if ((known & needed) != needed || point.data()[axis] < dims.length(axis, point)) continue;
    fail<IndexError>(operation, {"position ", point.data()[axis], " of ", dims.name(axis), " is padding: sequence ",
                                 dims.sequence_at(axis, point), " has length ", dims.length(axis, point)});
  }
}

/// The point that `indices...` name, checked.
template <class Axes, class... Named>
Point checked_point(const char* operation, const Extents<Axes>& extents, Index<Named>... indices) {
  Point point{};
  ((point[place_of<Axes, Named>] = indices.value), ...);
  detail::check_point(operation, detail::dims(extents), point, Places<mp_list<Named...>, Axes>::bits);
  return point;
}

}  // namespace detail

/// The valid positions of `A` in the sequence that `parents...` pick: `for (auto t : indices<Time>(x, b))`.
template <class A, class X, class... Parents, detail::if_shaped<X> = 0>
auto indices([[maybe_unused]] const X& x, [[maybe_unused]] Parents... parents) {
  using Rule = rules::Sequence<shape_t<X>, A, Parents...>;
  if constexpr (is_error_v<Rule>) {
    return IndexRange<A>(sizeof(detail::Diagnosis<Rule>));
  } else if constexpr (!is_ragged_v<A>) {
    return IndexRange<A>(detail::extent<A>(detail::shape_of(x)));
  } else {
    const auto& shape = detail::shape_of(x);
    const detail::Point point = detail::checked_point("indices", shape, parents...);
    return IndexRange<A>(detail::dims(shape).length(axis_position_v<X, A>, point));
  }
}

}  // namespace axial

// ---- <axial/shape/templates.hpp> ----
// Shapes that are made from the shapes of other things.

namespace axial {
namespace detail {

/// The shape `Rule` with the sizes and lengths of `xs...`. The caller takes `sizeof(Rule)`.
template <class Rule, class... Xs>
auto template_of([[maybe_unused]] const char* operation, [[maybe_unused]] const Xs&... xs) {
  if constexpr (is_error_v<Rule>)
    return InvalidShape{};
  else
    return detail::derive<Rule>(operation, detail::shape_of(xs)...);
}

/// `Rule`, if `Parts...` give the size of its axis `New`.
template <class Rule, class New, class... Parts>
using Completed = FirstError<Rule, rules::Construct<Rule, ToShape<mp_remove<AxesOf<Rule>, New>>, Parts...>>;

/// The shape `Rule`, with `parts...` for the axis `New`, and the other axes from `x`.
template <class Rule, class New, class X, class... Parts>
auto completed([[maybe_unused]] const X& x, [[maybe_unused]] const Parts&... parts) {
  if constexpr (is_error_v<Rule>)
    return InvalidShape{};
  else
    return Rule{ToShape<mp_remove<AxesOf<Rule>, New>>{detail::shape_of(x)}, parts...};
}

}  // namespace detail

/// The shape of `x`.
template <class X, detail::if_shaped<X> = 0>
auto copy_template(const X& x) {
  (void)sizeof(shape_t<X>);
  return detail::template_of<shape_t<X>>("copy_template", x);
}

/// The shape without `Axes...`. An axis that loses a parent keeps its longest length.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_axis(const X& x) {
  using Rule = rules::Exclude<shape_t<X>, Axes...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_axis", x);
}

/// The shape without its spatial axis number `I`, which counts from the end if it is negative.
template <int I, class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_spatial_dim(const X& x) {
  using Rule = rules::Exclude<shape_t<X>, Nth<Spatial, I>>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_spatial_dim", x);
}

/// The shape without its axis with the time role.
template <class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_time_dim(const X& x) {
  using Rule = rules::ExcludeRole<shape_t<X>, TimeRole>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_time_dim", x);
}

/// The shape with the time axis `A` at `Position`. `parts...` give its size, as for a `Shape`.
template <int Position = 0, class A = Time, class X, class... Parts, detail::if_shaped<X> = 0>
auto copy_template_adding_time_dim(const X& x, const Parts&... parts) {
  using Rule = detail::FirstError<shape_t<X>, detail::OfRole<A, TimeRole>,
                                  detail::Completed<rules::Insert<shape_t<X>, A, Position>, A, Parts...>>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::completed<Rule, A>(x, parts...);
}

/// The shape with `To` in the place of `A`. `parts...` give its size, as for a `Shape`.
template <class A, class To = A, class X, class... Parts, detail::if_shaped<X> = 0>
auto copy_template_replace_dim(const X& x, const Parts&... parts) {
  using Result = detail::Completed<detail::Substituted<shape_t<X>, A, To>, To, Parts...>;
  using Rule = detail::FirstError<Result, detail::Childless<shape_t<X>, A>, Result>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::completed<Rule, To>(x, parts...);
}

/// The shape to which all sources are compatible: the first of the highest rank, and then each missing axis, in order,
/// at its default place. Throws `ShapeError` if they disagree.
template <class X, class... Others, detail::if_shaped<X> = 0>
auto get_common_data(const X& x, const Others&... others) {
  using Rule = rules::CommonData<shape_t<X>, shape_t<Others>...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("get_common_data", x, others...);
}

/// The shape with `Broadcast<A>` for each axis but `Kept...`, which are by default the features.
template <class... Kept, class X, detail::if_shaped<X> = 0>
auto get_bc_shape(const X& x) {
  using Rule = rules::BroadcastShape<shape_t<X>, Kept...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("get_bc_shape", x);
}

/// The shape with `Broadcast<A>` for each axis that is no feature.
template <class X, detail::if_shaped<X> = 0>
auto get_bc_spatial_batch_shape(const X& x) {
  return axial::get_bc_shape(x);
}

}  // namespace axial

// ---- <axial/shape.hpp> ----
// Axes, shape rules and run-time shapes, without tensors. Header-only.

// Programs may count on getting it from here.
#include <iterator>

#endif  // AXIAL_SHAPE_HPP
