// Offers a matrix product to cuBLAS, which is loaded only when it first pays:
//
//   if (!cuport::gemm(d, m, n, p, alpha, cuport::matrix(d(a), p, 1), cuport::matrix(d(b), n, 1),
//                     beta, cuport::matrix(d(c), n, 1)))
//     multiply_i_j<<<d.grid, d.block, 0, d.stream>>>(...);
#pragma once

#include <cuport/cuport.h>
#include <cuport/product.h>

#include <type_traits>

namespace cuport {
namespace detail {

/// The numbers in an element, which may be a row.
template <class Element, class = void> struct number_in {
  using type = std::remove_cv_t<Element>;
};
template <class Element>
struct number_in<Element, std::void_t<decltype(std::declval<Element &>()[0])>>
    : number_in<std::remove_reference_t<decltype(std::declval<Element &>()[0])>> {};

struct overwrite_tag {};

[[gnu::used]] inline const bool products_expected = expect_products();

} // namespace detail

/// Device memory in which element (r, c) lies `r * row_stride + c * column_stride` numbers from the
/// first.
template <class Number> class matrix {
public:
  template <class Element, class Row, class Column>
  matrix(Element *data, Row row_stride, Column column_stride)
      : layout{data, static_cast<long>(row_stride), static_cast<long>(column_stride)} {}

  /// The same, starting this many numbers further on.
  template <class Offset> [[nodiscard]] matrix from(Offset offset) const {
    matrix moved = *this;
    moved.layout.first = static_cast<const Number *>(layout.first) + static_cast<long>(offset);
    return moved;
  }

  /// The same, lying this many numbers further on in each product of a batch.
  template <class Stride> [[nodiscard]] matrix every(Stride stride) const {
    matrix moved = *this;
    moved.layout.batch_stride = static_cast<long>(stride);
    return moved;
  }

  detail::strided_matrix layout;
};

template <class Element, class Row, class Column>
matrix(Element *, Row, Column) -> matrix<typename detail::number_in<Element>::type>;

/// In place of `beta`: the old values of c are not used.
constexpr detail::overwrite_tag overwrite;

/// For the last argument of `gemm`. A triangle includes the diagonal.
template <class Count> constexpr detail::product_form batch(Count count) {
  return {static_cast<long>(count)};
}
constexpr detail::product_form lower_triangle{1, detail::product_form::lower};
constexpr detail::product_form upper_triangle{1, detail::product_form::upper};

/// Stands for one launch, and computes `c = alpha * a * b + beta * c`, with `depth` terms in each
/// sum. If it returns false it has done nothing, and the caller is to launch its own kernel.
template <class Rows, class Columns, class Depth, class Alpha, class Beta, class Number>
[[nodiscard]] bool gemm(const launch &active, Rows rows, Columns columns, Depth depth, Alpha alpha,
                        matrix<Number> a, matrix<Number> b, Beta beta, matrix<Number> c,
                        detail::product_form form = {}) {
  static_assert(std::is_same_v<Number, float> || std::is_same_v<Number, double>,
                "a product is of floats or doubles");
  constexpr bool adds = !std::is_same_v<Beta, detail::overwrite_tag>;
  Number scale = 0;
  if constexpr (adds)
    scale = static_cast<Number>(beta);
  return active.offer({static_cast<long>(rows), static_cast<long>(columns),
                       static_cast<long>(depth), static_cast<Number>(alpha), a.layout, b.layout,
                       adds, scale, c.layout, std::is_same_v<Number, double>, form});
}

} // namespace cuport
