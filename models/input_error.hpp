#pragma once

#include <stdexcept>

namespace trainsim {

/// The user's input is wrong. The message names the place, the cause and the cure; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace trainsim
