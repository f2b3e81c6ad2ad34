#pragma once

#include "models/fabric/fabric.hpp"
#include "models/facility/platform.hpp"
#include "models/remarks.hpp"
#include "sim/formats/yaml/tree.hpp"

namespace trainsim {

/// A platform file: either trainsim's kind, whose links say which tier they are in, or a stock one.
struct XmlPlatform {
  std::shared_ptr<const Source> source;
  Tree properties;      ///< The zone's, as blueprint keys.
  Tree generated_from;  ///< The wiring keys of the blueprint that it was made from, if any.
  Fabric fabric;
  std::string stock_xml;  ///< Checked, and rewritten so that SimGrid's parser takes it.
};

inline constexpr std::string_view generated_prefix = "generated_from.";
/// Of the properties that say what each router and link stands for.
inline constexpr std::string_view breakout_prefix = "breakout.";

bool is_xml_file(const std::filesystem::path& path);
XmlPlatform read_platform_xml(std::string text, const std::string& file, Remarks& remarks);

/// A SimGrid platform file that holds the fabric, and every setting that did not come from a default.
std::string write_platform_xml(const Platform& platform, const Reading& reading);

}  // namespace trainsim
