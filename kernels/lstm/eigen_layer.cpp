#include "kernels/lstm/eigen_layer.hpp"

namespace bench::lstm {

using namespace eigen;

EigenLayer::EigenLayer(const Shape& shape, Index index)
    : shape_(shape),
      layer_(shape.layer(index)),
      columns_(kGates * round_up(shape.hidden, kBlockUnits)),
      input_weights_(layer_.input, columns_),
      recurrent_weights_(shape.hidden, columns_),
      bias_(columns_),
      gates_(shape.rows() * columns_) {}

void EigenLayer::pack(Member member, const float* weights) const {
  const Range units = member.share(shape_.hidden, kBlockUnits);
  for (Index unit = units.begin; unit < units.end; unit += kBlockUnits) {
    const Index count = std::min(kBlockUnits, units.end - unit);
    for (Index gate = 0; gate < kGates; ++gate) {
      const Index row = gate * shape_.hidden + unit;
      const Index column = unit * kGates + gate * kBlockUnits;
      input_weights_.pack(column, count, {weights + layer_.input_weights + row * layer_.input, 1, layer_.input});
      recurrent_weights_.pack(column, count,
                              {weights + layer_.recurrent_weights + row * shape_.hidden, 1, shape_.hidden});
      std::copy_n(weights + layer_.bias + row, count, bias_.data() + column);
    }
  }
}

void EigenLayer::forward(Member member, const Flow& flow) const {
  const Tile tile = member.tile(shape_.batch, columns_, 1, kGates * kBlockUnits);
  const bool one_step = shape_.steps == 1;  // Then a thread projects just what it goes on to use, and need not wait.
  multiply(one_step ? tile : product_tile<float>(member, shape_.rows(), columns_), {flow.x, layer_.input},
           input_weights_, {gates_.data(), columns_});
  if (!one_step) member.barrier();
  for (Index step = 0; step < shape_.steps; ++step) {
    const float* hidden = step == 0 ? flow.first_hidden : flow.y + (step - 1) * shape_.state();
    multiply(tile, {hidden, shape_.hidden}, recurrent_weights_, {gates(step * shape_.batch, 0), columns_, true});
    finish_step(tile, step, flow);
    member.barrier();
  }
}

void EigenLayer::finish_step(Tile tile, Index step, const Flow& flow) const {
  const float* old_cells = step == 0 ? flow.first_cell : flow.cells + (step - 1) * flow.cell_step;
  for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
    for (Index unit = tile.columns.begin / kGates; unit < tile.columns.end / kGates; unit += kBlockUnits) {
      using Gates = Eigen::Array<float, kBlockUnits, kGates>;
      float* stored = gates(step * shape_.batch + row, unit);
      Gates gate = Gates::MapAligned(stored) + Gates::MapAligned(bias_.data() + unit * kGates);
      gate.leftCols<2>() = gate.leftCols<2>().logistic();
      gate.col(2) = gate.col(2).tanh();
      gate.col(3) = gate.col(3).logistic();
      if (flow.cell_step != 0) Gates::MapAligned(stored) = gate;

      const Index count = std::min(kBlockUnits, shape_.hidden - unit);
      const Index at = row * shape_.hidden + unit;
      const Units cell = gate.col(1) * load_units(old_cells + at, count) + gate.col(0) * gate.col(2);
      store_units(cell, flow.cells + step * flow.cell_step + at, count);
      store_units(gate.col(3) * cell.tanh(), flow.y + step * shape_.state() + at, count);
    }
  }
}

}  // namespace bench::lstm
