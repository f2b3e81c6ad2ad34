#pragma once

#include <map>

#include "sim/formats/yaml/tree.hpp"
#include "sim/keys/key.hpp"

namespace trainsim {

/// As YAML writes it between brackets and braces.
std::string on_one_line(const Tree& value);

Cures cures_for_misspelling(const std::string& key, const std::optional<std::string>& meant);

/// A map of the input. `read` takes the keys that some rows declare; `finish` then refuses any other.
class Section {
 public:
  Section(Tree tree, std::string path, Reading& reading);

  const Tree& tree() const { return tree_; }
  Reading& reading() const { return *reading_; }
  std::string path_of(std::string_view key) const;

  /// Declares a key, and returns its value if there is one.
  const Tree* raw(std::string_view key);
  bool has(std::string_view key) const { return tree_.find(key) != nullptr; }
  Section section(std::string_view key);

  /// Reads a key that takes more than its row, in the row's turn.
  using Readers = std::map<std::string_view, std::function<void()>>;
  Section& read(const Keys& keys, const Readers& readers = {});
  /// Adds to the reading what `key` is, for `show`.
  void record(std::string_view key, std::string_view text, const Place& place,
              std::optional<double> number = {}) const;

  [[noreturn]] void fail(std::string_view key, const std::string& message) const {
    fail_with_cures(key, message, {});
  }
  [[noreturn]] void fail_with_cures(std::string_view key, const std::string& message,
                                    const Cures& cures) const;
  template <class... Values>
  [[noreturn]] void fail(std::string_view key, fmt::format_string<Values...> format, Values&&... values) const
      requires(sizeof...(Values) > 0) {
    fail(key, fmt::format(format, std::forward<Values>(values)...));
  }
  [[noreturn]] void fail_missing(std::string_view key, std::string_view example) const;
  void finish() const;

 private:
  void read_value(const Key& key);
  void check_is_one_value(const Tree& value) const;

  Tree tree_;
  std::string path_;
  Reading* reading_;
  std::vector<std::string> known_;
};

}  // namespace trainsim
