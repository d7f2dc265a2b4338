// One struct for each kind of mistake. A rule only names one; the operation instantiates it, which stops the build.
// Every struct has a program in static_tests/must_not_compile/ and a place in the list at the end.
#pragma once

#include <axial/rules/sentence.hpp>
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
