#include <utility>

#include "models/architecture/stack.hpp"

namespace trainsim {
namespace {

/// A 3 x 3 convolution is a matrix over each pixel's nine neighbours.
Linear convolution_3x3(double inputs, double outputs) { return {9 * inputs, outputs}; }

class UNetWriter {
 public:
  explicit UNetWriter(const UNet& net) : net_(net), time_width_(4.0 * net.channels.front()) {}

  Stack write() && {
    const std::size_t last = net_.channels.size() - 1;
    begin_layer(net_.channels.front());
    stack_.back().add(Linear{width_, time_width_}, 1);
    stack_.back().add(Linear{time_width_, time_width_}, 1);
    stack_.back().add(convolution_3x3(net_.latent_channels, width_), pixels(0));
    std::vector<double> skips{width_};
    for (std::size_t level = 0; level <= last; ++level) {
      for (int block = 0; block < net_.blocks; ++block) {
        add_block(level, width_, has_attention(level));
        skips.push_back(width_);
      }
      if (level == last) break;
      stack_.back().add(convolution_3x3(width_, width_), pixels(level + 1));
      skips.push_back(width_);
    }
    add_block(last, width_, true);
    add_block(last, width_, false);
    for (std::size_t level = last + 1; level-- > 0;) {
      for (int block = 0; block <= net_.blocks; ++block, skips.pop_back())
        add_block(level, width_ + skips.back(), has_attention(level));
      if (level > 0) stack_.back().add(convolution_3x3(width_, width_), pixels(level - 1));
    }
    stack_.back().add_norm(width_, pixels(0));
    stack_.back().add(convolution_3x3(width_, net_.latent_channels), pixels(0));
    return std::move(stack_);
  }

 private:
  double pixels(std::size_t level) const { return std::pow(net_.latent / std::exp2(level), 2); }
  bool has_attention(std::size_t level) const { return std::cmp_less(level, net_.attention_levels); }
  StackLayer& begin_layer(double width) {
    width_ = width;
    return stack_.emplace_back(StackLayer{.width = width});
  }

  void add_block(std::size_t level, double inputs, bool attends) {
    StackLayer& layer = begin_layer(net_.channels[level]);
    const double rows = pixels(level);
    // A group's statistics take a pass of their own, so each norm is there twice.
    for (const double channels : {inputs, width_}) {
      layer.add(Pointwise{.width = channels, .forward = 1}, rows);
      layer.add_norm(channels, rows);
      layer.add(convolution_3x3(channels, width_), rows);
      layer.add_residual(rows);
    }
    layer.add(Linear{time_width_, width_}, 1);
    if (inputs != width_) layer.add(Linear{inputs, width_}, rows);
    if (!attends) return;
    const int heads = std::max(1, net_.channels[level] / net_.head_dim);
    layer.add_norm(width_, rows);
    layer.add(Linear{width_, width_}, rows);
    layer.add_attention(heads, rows, rows);
    layer.add_attention(heads, rows, net_.text_tokens, net_.text_width);
    layer.add_mlp(4 * width_, true, rows);
    layer.add(Linear{width_, width_}, rows);
    layer.add_residual(rows);
  }

  const UNet& net_;
  double time_width_;
  double width_ = 0;
  Stack stack_;
};

}  // namespace

Stack stack_of(const UNet& net) { return UNetWriter(net).write(); }

}  // namespace trainsim
