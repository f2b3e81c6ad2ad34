#pragma once

#include <filesystem>

#include "sim/study/size/size.hpp"

namespace trainsim {

/// A small scenario, to be stored at `output`, that means what `base` does with these --set KEY=VALUE.
std::string as_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                       std::vector<std::string> assignments, const std::vector<std::string>& comments);

/// KEY=VALUE for all that a search chose.
std::vector<std::string> assignments_of(const LayoutChoice& choice);

/// `gpu` and `model` are as the user named them. Without a model, the guessed one is written out.
std::string as_starter(const SizeResult& size, const std::string& gpu,
                       const std::optional<std::string>& model);

}  // namespace trainsim
