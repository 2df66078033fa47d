// A product whose operands may need a padded or transposed copy. Where the copies would be too large, it takes the rows
// of a and the columns of b in parts. The kernels write only a dense c, so a part of the columns is copied to its
// place. Limits: a part has at least 16 lines, each with its whole depth.
#pragma once

#include "kernels/backends/cuda/parts.hpp"
#include "kernels/gemm/cuda_place_columns.cuh"
#include "kernels/gemm/problem.hpp"
#include "kernels/matmul/padded.cuh"

namespace bench::gemm {

template <class Element, class Output = Element>
struct StoredProduct {
  gpu::StoredOperand<Element> a, b;
  Output* c;
};

/// The problem's own tensors, or in a batch the first matrix of each.
template <class Element, class Output = Element>
StoredProduct<Element, Output> stored_product(const Setup& setup) {
  const auto [m, n, k, transpose_a, transpose_b, batch] = shape_of(setup.problem);
  return {{"copy of a", {setup.tensor<Element>(kA), m, k, !transpose_a}},
          {"copy of b", {setup.tensor<Element>(kB), n, k, transpose_b}},
          setup.tensor<Output>(kC)};
}

/// How many of an operand's lines go in a part, if each line of a part takes `more_bytes` besides its copy.
template <class Element>
Index lines_of_part(const gpu::StoredOperand<Element>& operand, Index room, Index more_bytes = 0) {
  constexpr Index kLines = 16;  // Whole vectors in every type.
  const Index all = operand.matrix.lines;
  if (!operand.needs_copy() || operand.copy_bytes(all) <= room) return all;
  return std::min(
      all, kLines * gpu::part_size(ceil_div(all, kLines), operand.copy_bytes(kLines) + kLines * more_bytes, room));
}

/// The rows and columns of c in each part.
struct PartSizes {
  Index rows, columns;
};

template <class Element, class Output>
PartSizes part_sizes(const StoredProduct<Element, Output>& product) {
  using gpu::kCopyRoom;
  const auto& [a, b, c] = product;
  const Index rows = lines_of_part(a, kCopyRoom - std::min(b.copy_bytes(b.matrix.lines), kCopyRoom / 2));
  return {rows, lines_of_part(b, kCopyRoom - a.copy_bytes(rows), rows * sizeof(Output))};
}

/// False for a depth of millions, where even the least part is too large.
template <class Element, class Output>
bool copies_fit(const StoredProduct<Element, Output>& product) {
  const auto [rows, columns] = part_sizes(product);
  return product.a.copy_bytes(rows) + product.b.copy_bytes(columns) <= gpu::kCopyRoom;
}

/// For an fp16 or bf16 product whose copies do not fit.
template <class Element>
Launch prepare_without_copies(const Setup& setup, const StoredProduct<Element>& product) {
  const auto& a = product.a.matrix;
  const auto& b = product.b.matrix;
  return fastest_of(setup,
                    gpu::mma_products<Element>(setup, "gathered ", {a.lines, b.lines, a.depth, a, b, product.c}));
}

/// Adds the product to `sequence`. `candidates_of` lists the kernels for a TensorCoreProduct.
template <class Element, class Output>
void add_in_parts(Sequence& sequence, const StoredProduct<Element, Output>& product, const auto& candidates_of) {
  using namespace gpu;
  const Index m = product.a.matrix.lines;
  const Index n = product.b.matrix.lines;
  const auto [rows, columns] = part_sizes(product);
  const Workspace<Output> part(sequence.setup(), columns < n ? rows * columns : 0);
  MatrixOperand<Element> b{};
  for_each_part(m, rows, [&](Index first_row) {
    const MatrixOperand<Element> a = product.a.aligned(sequence, first_row, rows);
    Output* const c = product.c + first_row * n;
    for_each_part(n, columns, [&](Index first_column) {
      if (columns < n || first_row == 0) b = product.b.aligned(sequence, first_column, columns);
      const TensorCoreProduct<Element, Output> dense{rows, columns, product.a.matrix.depth,
                                                     a,    b,       columns < n ? part.data() : c};
      sequence.add(fastest_of(sequence.setup(), candidates_of(dense)));
      if (columns == n) return;
      sequence.add({[=, stream = stream_of(sequence.setup())] {
        place_columns(part.data(), rows, columns, c + first_column, n, stream);
      }});
    });
  });
}

template <class Element, class Output>
Launch prepare_in_parts(const Setup& setup, const StoredProduct<Element, Output>& product, const auto& candidates_of) {
  Sequence sequence(setup);
  add_in_parts(sequence, product, candidates_of);
  return sequence.launch();
}

}  // namespace bench::gemm
