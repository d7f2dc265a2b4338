// One struct for each kind of mistake. A rule only names one; the operation instantiates it, which stops the build.
// Every struct has a program in static_tests/must_not_compile/ and a place in the list at the end.
#pragma once

#include <boost/mp11/set.hpp>
#include <boost/mp11/utility.hpp>

namespace axial {

/// What an operation returns after a compile error. Every operation accepts it, so one mistake gives one message.
struct Invalid;

namespace errors {

template <class...>
inline constexpr bool never = false;

// Compilers print a message's source line too, so each stays on one line.
// clang-format off

template <class Type>
struct NotAnAxis {
  static_assert(never<Type>, "axial: this type is no axis. Derive it from one of Static<N>, Dynamic and Ragged<Parent>.");
};

template <class Axis, class InShape>
struct DuplicateAxis {
  static_assert(never<Axis>, "axial: an axis appears twice. Give the second one its own name, such as Prime<Axis>.");
};

template <class OfShape>
struct TooManyAxes {
  static_assert(never<OfShape>, "axial: a shape holds at most 12 axes. merge<Parts...>() some of them.");
};

template <class Type, class OfShape>
struct NotAShapePart {
  static_assert(never<Type>, "axial: a size must name its axis. Build a Shape from Size<A>{n}, Lengths<A>{...} and x.shape().");
};

template <class Axis, class InShape>
struct MissingSize {
  static_assert(never<Axis>, "axial: this axis needs a run-time size. Pass Size<Axis>{n}, or a shape that has the axis.");
};

template <class Axis, class InShape>
struct AxisNotFound {
  static_assert(never<Axis>, "axial: the tensor has no such axis. Check the name, or rename<From, To>() it first.");
};

template <class Axis, class InShape>
struct AxisNamedTwice {
  static_assert(never<Axis>, "axial: the call names this axis twice. Name each axis once.");
};

template <class InShape>
struct NoAxisNamed {
  static_assert(never<InShape>, "axial: the call names no axis. Name them as in sum<Time>(x), or all with AllAxes.");
};

template <class Axis, class InShape>
struct AxisLeftOut {
  static_assert(never<Axis>, "axial: the call leaves out this axis, and it needs all of them. Add the axis.");
};

template <class Axis, class InShape>
struct NotRagged {
  static_assert(never<Axis>, "axial: this axis has no lengths. Declare it as Ragged<Parent>, or give it a Size.");
};

template <class Position, class InShape>
struct PositionOutOfRange {
  static_assert(never<Position>, "axial: the shape has no such position. Use 0 to rank - 1, or -1 to -rank from the end.");
};

template <class Role, class InShape>
struct NoAxisWithRole {
  static_assert(never<Role>, "axial: no axis has this role. Give one the role, or name the axis, as in copy_move_axis.");
};

template <class Role, class InShape>
struct AmbiguousRole {
  static_assert(never<Role>, "axial: several axes have this role. Name the one you mean, as in copy_move_axis.");
};

template <class Axis, class OfShape, class Target>
struct NotInTarget {
  static_assert(never<Axis>, "axial: the target has no such axis. Reduce or select it away, or rename<From, To>() it.");
};

template <class Axis, class OfShape, class NotInShape>
struct CannotBroadcast {
  static_assert(never<Axis>, "axial: no operand has every axis. rename<From, To>() one, or copy_compatible_to() for an outer product.");
};

template <class Axis, class Left, class Right>
struct ParentsDiffer {
  static_assert(never<Axis>, "axial: the lengths of this axis vary over different parents. copy_compatible_to(x, target, unbroadcast) first.");
};

template <class Parent, class RaggedAxis, class InShape>
struct ParentOfRagged {
  static_assert(never<Parent>, "axial: a ragged axis has one length per entry of this axis. Keep its name, or reduce or pack the ragged axis first.");
};

template <class Axis, class InShape>
struct RaggedPartNotFirst {
  static_assert(never<Axis>, "axial: a ragged axis can only be the first part of a merge. Put it first, or use copy_time_flattened().");
};

template <class From, class To>
struct StaticSizesDiffer {
  static_assert(never<From>, "axial: these axes cannot have the same size. Check their static sizes.");
};

template <class Axis, class OtherAxis>
struct CannotInferSizes {
  static_assert(never<Axis>, "axial: split infers one size only. Pass Size<Part>{n} for one of these parts.");
};

template <class Axis, class InShape>
struct SliceOfStaticAxis {
  static_assert(never<Axis>, "axial: a static axis cannot change its size. Use slice<A, Begin, End>(x) or slice_as<A, To>(x, begin, end).");
};

template <class Slice, class InShape>
struct BadStaticSlice {
  static_assert(never<Slice>, "axial: slice<A, Begin, End> needs a static axis and 0 <= Begin <= End <= size. Else use slice<A>(x, begin, end).");
};

template <class Axis, class InShape>
struct StaticAxisResized {
  static_assert(never<Axis>, "axial: a static axis cannot change its size at run time. Give the amounts as template arguments, or name a run-time axis for the result.");
};

template <class Axis, class... Amounts>
struct BadAmount {
  static_assert(never<Axis>, "axial: an amount for this axis is out of range. Pad, crop and tile by 0 or more, and step by 1 or more.");
};

template <class Axis, class InShape>
struct NotSizeOne {
  static_assert(never<Axis>, "axial: this axis does not have the static size 1. select() one of its positions, or squeeze() a run-time axis.");
};

template <class Axis, class Tensors>
struct WrongCount {
  static_assert(never<Axis>, "axial: the number of tensors does not fit the axes. Name one axis or one for each tensor, and stack as many as a static axis holds.");
};

template <class Axis, class Role>
struct WrongRole {
  static_assert(never<Axis>, "axial: this axis has another role. Name one with the role, or use copy_add_dim_by_tag<Axis>().");
};

template <class Axis, class InShape>
struct PackedAxis {
  static_assert(never<Axis>, "axial: this would mix the sequences of a Packed axis. Use copy_time_unflattened() first.");
};

template <class Method>
struct BadResampling {
  static_assert(never<Method>, "axial: resizing needs a method. Pass Nearest{} or Bilinear{}.");
};

template <class InShape>
struct NotPacked {
  static_assert(never<InShape>, "axial: the tensor needs exactly one Packed axis. Make it with copy_time_flattened().");
};

template <class Axis, class InShape>
struct CannotPack {
  static_assert(never<Axis>, "axial: the lengths of this axis vary over more than the batch axis. select() its other parents first.");
};

template <class Axis, class Queries>
struct KeyAxisInQueries {
  static_assert(never<Axis>, "axial: the queries have the key axis. rename<Time, Prime<Time>>() the keys and values.");
};

template <class Axis, class Queries>
struct NotAQueryAxis {
  static_assert(never<Axis>, "axial: causal<Query> needs an axis that only the queries have. Name their time axis.");
};

template <class Option>
struct BadOption {
  static_assert(never<Option>, "axial: attention takes causal<Query>, scale(s), bias(b), mask(m) and within_sequences, each once at most.");
};

template <class Key, class Queries>
struct NotPackedAlike {
  static_assert(never<Key>, "axial: within_sequences needs queries along a Packed axis P, keys along Prime<P>, and no causal axis but P. A padded batch needs no such option.");
};

template <class Axis>
struct RaggedWeight {
  static_assert(never<Axis>, "axial: a layer's weight cannot have a ragged axis. Use dot<Axis>(x, w) instead.");
};

template <class Given>
struct NotAWindow {
  static_assert(never<Given>, "axial: the call needs a window. Name Sliding<Axis, Taps, Stride, Pad>, or for a pool Windowed<Axis, Kernel, Stride, Pad>.");
};

template <class Window>
struct BadWindow {
  static_assert(never<Window>, "axial: a window needs a static kernel size, a stride and a dilation of 1 or more, and ValidPadding, SamePadding or Padding<Before, After>.");
};

template <class Axis, class Left, class Right>
struct AxesDiffer {
  static_assert(never<Axis>, "axial: a loss needs the same axes on both sides, and only one has this axis. select() or rename<From, To>() it.");
};

template <class Option>
struct BadLossOption {
  static_assert(never<Option>, "axial: a loss takes per_entry, and one number if it has a margin, a delta or a smoothing.");
};

template <class Axis>
struct OddSize {
  static_assert(never<Axis>, "axial: rope turns pairs of entries, and this axis has an odd size. slice() an even part of it.");
};

template <class OfShape>
struct BadCache {
  static_assert(never<OfShape>, "axial: a KvCache needs a batch axis, a time axis that is ragged over it alone, and no other ragged axis. Use Batch and Time.");
};

template <class Option>
struct BadSearchOption {
  static_assert(never<Option>, "axial: beam_search takes keep_beams and gold(labels), each once at most.");
};

template <class Given, class Needed>
struct WrongState {
  static_assert(never<Given>, "axial: this is no state of the layer. Pass the .state of an earlier result, or tensors in its form.");
};

template <class Type>
struct NotAModel {
  static_assert(never<Type>, "axial: this type's fields are not known. Declare them with BOOST_HANA_DEFINE_STRUCT or BOOST_HANA_ADAPT_STRUCT.");
};

template <class Type>
struct NotAnIndex {
  static_assert(never<Type>, "axial: a position must name its axis. Use Index<Axis>{i}, or cast<Index<Axis>>(ids) for a tensor.");
};

template <class Type>
struct NotAnElementType {
  static_assert(never<Type>, "axial: no tensor holds this type. Use float, double, Half, BFloat16, int32_t, int64_t, uint8_t, bool or Index<A>.");
};

template <class Left, class Right>
struct MixedElementTypes {
  static_assert(never<Left>, "axial: the element types differ. Convert one with cast<T>(x).");
};

template <class Type, class Needed>
struct WrongElementType {
  static_assert(never<Type>, "axial: the operation is not defined for this element type. Convert it with cast<T>(x).");
};

template <class Left, class Right>
struct MixedSpaces {
  static_assert(never<Left>, "axial: the operands are in different spaces. Move one with to<Space>(x).");
};

template <class Space>
struct UnknownSpace {
  static_assert(never<Space>, "axial: this type is no space. Write Tensor<T, Host, Axes...> or Tensor<T, Cuda, Axes...>.");
};

template <class Space>
struct NeedsCuda {
  static_assert(never<Space>, "axial: operations on Cuda tensors need nvcc and <axial/cuda.cuh>. Move this code to a .cu file that includes it.");
};

template <class Space>
struct NotOnHost {
  static_assert(never<Space>, "axial: the elements are not in host memory. Move them with to<Host>(x), or give x.span() to a kernel.");
};

template <class From, class To>
struct NoConversion {
  static_assert(never<From>, "axial: the types differ. Fix the declared type, or transpose, rename, cast or eval the value.");
};

template <class OfShape>
struct ReadOnly {
  static_assert(never<OfShape>, "axial: the target cannot be written to. Write to a tensor that is not const, or to a view of one.");
};

template <class OfShape>
struct NotAScalar {
  static_assert(never<OfShape>, "axial: item() needs a tensor without axes. Reduce or select them, or use to_vector().");
};

template <class Type>
struct NotATensor {
  static_assert(never<Type>, "axial: the operation needs a tensor or a view here. eval() an expression; make a tensor of a shape with zeros().");
};

// clang-format on

}  // namespace errors

namespace detail {

template <template <class...> class... Errors>
using ErrorList = boost::mp11::mp_list<boost::mp11::mp_quote<Errors>...>;

// A list, because asking for a base class would instantiate the error.
using AllErrors =
    ErrorList<errors::NotAnAxis, errors::DuplicateAxis, errors::TooManyAxes, errors::NotAShapePart, errors::MissingSize,
              errors::AxisNotFound, errors::AxisNamedTwice, errors::NoAxisNamed, errors::AxisLeftOut, errors::NotRagged,
              errors::PositionOutOfRange, errors::NoAxisWithRole, errors::AmbiguousRole, errors::NotInTarget,
              errors::CannotBroadcast, errors::ParentsDiffer, errors::ParentOfRagged, errors::RaggedPartNotFirst,
              errors::StaticSizesDiffer, errors::CannotInferSizes, errors::SliceOfStaticAxis, errors::BadStaticSlice,
              errors::StaticAxisResized, errors::BadAmount, errors::NotSizeOne, errors::WrongCount, errors::WrongRole,
              errors::PackedAxis, errors::BadResampling, errors::NotPacked, errors::CannotPack,
              errors::KeyAxisInQueries, errors::NotAQueryAxis, errors::BadOption, errors::NotPackedAlike,
              errors::RaggedWeight, errors::NotAWindow, errors::BadWindow, errors::AxesDiffer, errors::BadLossOption,
              errors::OddSize, errors::BadCache, errors::BadSearchOption, errors::WrongState, errors::NotAModel,
              errors::NotAnIndex, errors::NotAnElementType, errors::MixedElementTypes, errors::WrongElementType,
              errors::MixedSpaces, errors::UnknownSpace, errors::NeedsCuda, errors::NotOnHost, errors::NoConversion,
              errors::ReadOnly, errors::NotAScalar, errors::NotATensor>;

/// The `Invalid` of operations that return a shape.
struct InvalidShape;

}  // namespace detail

/// Whether a rule rejected its input. Asking never stops the build.
template <class Rule>
inline constexpr bool is_error_v = false;
template <template <class...> class Error, class... Arguments>
inline constexpr bool is_error_v<Error<Arguments...>> =
    boost::mp11::mp_set_contains<detail::AllErrors, boost::mp11::mp_quote<Error>>::value;
template <>
inline constexpr bool is_error_v<Invalid> = true;
template <>
inline constexpr bool is_error_v<detail::InvalidShape> = true;

}  // namespace axial
