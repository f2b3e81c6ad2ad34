#include <protozero/pbf_builder.hpp>

#include "models/input_error.hpp"
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/chakra/format.hpp"
#include "sim/formats/files/files.hpp"

namespace trainsim {
namespace {

using NodeBuilder = protozero::pbf_builder<chakra::NodeField>;
using AttributeBuilder = protozero::pbf_builder<chakra::AttributeField>;

void add_record(std::string& file, const std::string& message) {
  protozero::add_varint_to_buffer(&file, message.size());
  file += message;
}

/// In the types that ASTRA-sim's older feeder insists on.
template <class Value>
void add_attribute(NodeBuilder& node, std::string_view name, const Value& value) {
  using Field = chakra::AttributeField;
  AttributeBuilder attribute(node, chakra::NodeField::attribute);
  attribute.add_string(Field::name, name.data(), name.size());
  if constexpr (std::is_same_v<Value, bool>) attribute.add_bool(Field::as_bool, value);
  if constexpr (std::is_same_v<Value, int>) attribute.add_int32(Field::as_int32, value);
  if constexpr (std::is_same_v<Value, std::int64_t>) attribute.add_int64(Field::as_int64, value);
  if constexpr (std::is_same_v<Value, float>) attribute.add_float(Field::as_float, value);
  if constexpr (std::is_same_v<Value, std::string>) attribute.add_string(Field::as_string, value);
}

/// The first is the whole job. ASTRA-sim stalls on a group named 0, so that one takes the next free number.
std::string name_of_group(std::size_t group, const std::vector<RankGroup>& groups) {
  return std::to_string(group == 0 ? groups.size() : group);
}

void add_transfer(NodeBuilder& message, const GraphNode& node, int rank,
                  const std::vector<RankGroup>& groups) {
  const bool is_collective = node.kind == GraphNode::Kind::collective;
  const double parts = is_collective && node.collective.op == Op::all_gather
                           ? static_cast<double>(groups[node.others].size())
                           : 1;
  add_attribute(message, "comm_size",
                static_cast<std::int64_t>(std::ceil(node.collective.size.value() / parts)));
  if (node.efficiency != 1) add_attribute(message, chakra::efficiency_attribute, node.efficiency);
  if (is_collective) {
    const auto* type = std::ranges::find(chakra::collective_types, node.collective.op,
                                         &std::pair<chakra::CollectiveType, Op>::second);
    add_attribute(message, "comm_type", static_cast<std::int64_t>(type->first));
    return add_attribute(message, "pg_name", name_of_group(node.others, groups));
  }
  const bool sends = node.kind == GraphNode::Kind::send;
  add_attribute(message, "comm_src", sends ? rank : node.others);
  add_attribute(message, "comm_dst", sends ? node.others : rank);
  add_attribute(message, "comm_tag", node.tag);
}

}  // namespace

std::string as_chakra(const std::vector<GraphNode>& nodes, int rank, const std::vector<RankGroup>& groups) {
  using Type = chakra::NodeType;
  using Field = chakra::NodeField;
  constexpr std::array types{Type::metadata,   Type::compute, Type::compute,
                             Type::collective, Type::send,    Type::receive};
  std::string file;
  std::string bytes;
  protozero::pbf_builder<chakra::MetadataField>(bytes).add_string(chakra::MetadataField::version, "0.0.4");
  add_record(file, bytes);
  for (const GraphNode& node : nodes) {
    const Type type = types[static_cast<int>(node.kind)];
    bytes.clear();
    NodeBuilder message(bytes);
    message.add_uint64(Field::id, node.id);
    message.add_string(Field::name, type <= Type::compute
                                        ? "kernels"
                                        : fmt::format("{} {}", name_of(node.role),
                                                      type == Type::collective ? name_of(node.collective.op)
                                                      : type == Type::send     ? "send"
                                                                               : "receive"));
    message.add_enum(Field::type, static_cast<int>(type));
    boost::container::small_vector<std::uint64_t, 4> after;
    for (const int earlier : node.after) after.push_back(nodes[earlier].id);
    message.add_packed_uint64(Field::data_deps, after.begin(), after.end());
    if (type == Type::compute) message.add_uint64(Field::duration, std::llround(node.duration / microsecond));
    add_attribute(message, "is_cpu_op", node.kind == GraphNode::Kind::on_host);
    if (type > Type::compute) add_transfer(message, node, rank, groups);
    add_record(file, bytes);
  }
  return file;
}

std::vector<std::string> write_chakra(const RecordedStep& step, const std::string& prefix) {
  if (const auto old = chakra_files(prefix); !old.empty() && old.rbegin()->first >= step.ranks())
    throw InputError(
        "{}: is of a larger job, and would be read with these traces. Delete those, or choose another name "
        "with -o.",
        old.rbegin()->second.string());
  check_own_output(chakra::groups_file_of(prefix), R"(^\s*\{(\s*"\d+":\s*\[[\d,\s]*\],?)*\s*\}\s*$)");
  // Protobuf's spelling of the name that every node of compute has here.
  for (int rank = 0; rank < step.ranks(); ++rank)
    check_own_output(chakra::file_of(prefix, rank), R"(\x12\x07kernels)");
  std::vector<std::string> files;
  for (int rank = 0; rank < step.ranks(); ++rank) {
    std::vector<GraphNode> nodes = step.nodes_of(rank);
    for (GraphNode& node : nodes) {
      if (node.kind > GraphNode::Kind::collective) node.others = step.numbers[node.others];
    }
    const int number = step.numbers[rank];
    write_output(files.emplace_back(chakra::file_of(prefix, number)), as_chakra(nodes, number, step.groups));
  }
  std::vector<std::string> lines;
  for (std::size_t group = 0; group < step.groups.size(); ++group) {
    RankGroup members = step.groups[group];
    for (int& rank : members) rank = step.numbers[rank];
    lines.push_back(
        fmt::format(R"(  "{}": [{}])", name_of_group(group, step.groups), fmt::join(members, ", ")));
  }
  write_output(files.emplace_back(chakra::groups_file_of(prefix)),
               fmt::format("{{\n{}\n}}\n", fmt::join(lines, ",\n")));
  return files;
}

}  // namespace trainsim
