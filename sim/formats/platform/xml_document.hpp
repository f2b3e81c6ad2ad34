#pragma once

#include <pugixml.hpp>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/fabric/fabric.hpp"
#include "models/input_error.hpp"
#include "sim/formats/yaml/tree.hpp"

namespace trainsim {

/// A parsed platform file that has passed the checks without which SimGrid would abort, crash or hang.
class XmlDocument {
 public:
  XmlDocument(std::string text, std::shared_ptr<const Source> source, Remarks& remarks);

  pugi::xml_node root() const { return document_.document_element(); }
  /// The outermost zone or cluster.
  pugi::xml_node zone() const { return zone_; }
  Place place_of(pugi::xml_node element) const;
  [[noreturn]] void fail(pugi::xml_node element, const std::string& message) const;
  template <class... Values>
  [[noreturn]] void fail(pugi::xml_node element, fmt::format_string<Values...> format,
                         Values&&... values) const requires(sizeof...(Values) > 0) {
    fail(element, fmt::format(format, std::forward<Values>(values)...));
  }

  Bandwidth bandwidth(pugi::xml_node element, const char* attribute) const;
  /// 0 if it is absent.
  Seconds latency(pugi::xml_node element, const char* attribute) const;
  Sharing sharing(pugi::xml_node link) const;

  /// With the header and the units that SimGrid's parser insists on.
  std::string for_simgrid();

 private:
  struct Point {
    pugi::xml_node element;
    int index;
  };

  Place place_at(std::ptrdiff_t offset) const;
  void check_element(pugi::xml_node element, int depth);
  void check_cluster(pugi::xml_node cluster);
  void declare(pugi::xml_node element);
  void check_routes(pugi::xml_node zone) const;
  void check_route_links(pugi::xml_node route) const;

  std::string text_;  ///< Parsed in place.
  std::vector<std::ptrdiff_t> line_ends_;
  std::shared_ptr<const Source> source_;
  pugi::xml_document document_;
  pugi::xml_node zone_;
  std::vector<pugi::xml_node> zones_;
  std::unordered_map<std::string_view, Point> points_;
  std::unordered_map<std::string_view, pugi::xml_node> links_;
  double hosts_ = 0;
};

inline bool is_named(pugi::xml_node element, std::string_view name) { return element.name() == name; }
inline std::string_view attribute_of(pugi::xml_node element, const char* name) {
  return element.attribute(name).value();
}
/// The value of a <prop> child; empty if there is none.
std::string_view property_of(pugi::xml_node element, std::string_view id);

}  // namespace trainsim
