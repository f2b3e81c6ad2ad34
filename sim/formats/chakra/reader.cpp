#include <re2/re2.h>

#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <numeric>
#include <protozero/pbf_message.hpp>
#include <set>
#include <unordered_map>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "models/show.hpp"
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/chakra/format.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/yaml/tree.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

using protozero::pbf_wire_type;

/// One node, as it is stored.
struct ChakraReader::Record {
  std::uint64_t id = 0;
  std::string_view name, inputs, group;
  chakra::NodeType type = chakra::NodeType::invalid;
  double microseconds = 0;
  std::vector<std::uint64_t> data_deps, control_deps;
  boost::container::small_vector<std::pair<std::string_view, double>, 8> numbers;

  explicit Record(protozero::data_view bytes) {
    using Field = chakra::NodeField;
    for (protozero::pbf_message<Field> message(bytes); message.next();) {
      const bool is_number = message.wire_type() == pbf_wire_type::varint;
      if (!is_number && message.wire_type() != pbf_wire_type::length_delimited) {
        message.skip();
        continue;
      }
      const Field field = message.tag();
      auto* deps = field == Field::data_deps      ? &data_deps
                   : field == Field::control_deps ? &control_deps
                                                  : nullptr;
      if (is_number) {
        const std::uint64_t value = message.get_uint64();
        if (deps != nullptr) deps->push_back(value);
        if (field == Field::id) id = value;
        if (field == Field::type) type = static_cast<chakra::NodeType>(std::min<std::uint64_t>(value, 100));
        if (field == Field::duration) microseconds = static_cast<double>(value);
      } else if (deps != nullptr) {
        for (const std::uint64_t other : message.get_packed_uint64()) deps->push_back(other);
      } else {
        const protozero::data_view view = message.get_view();
        if (field == Field::name) name = {view.data(), view.size()};
        if (field == Field::inputs) inputs = {view.data(), view.size()};
        if (field == Field::attribute) read_attribute(view);
      }
    }
  }

  std::optional<double> number(std::string_view attribute) const {
    const auto found = std::ranges::find(numbers, attribute, &std::pair<std::string_view, double>::first);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void read_attribute(protozero::data_view bytes) {
    using Field = chakra::AttributeField;
    std::string_view key;
    std::string_view text;
    std::optional<double> value;
    for (protozero::pbf_message<Field> message(bytes); message.next();) {
      const Field field = message.tag();
      switch (message.wire_type()) {
        case pbf_wire_type::varint:
          value = field == Field::as_sint32 || field == Field::as_sint64 ? message.get_sint64()
                                                                         : message.get_int64();
          break;
        case pbf_wire_type::fixed32:
          value = field == Field::as_float ? message.get_float() : 1.0 * message.get_sfixed32();
          break;
        case pbf_wire_type::fixed64:
          value =
              field == Field::as_double ? message.get_double() : static_cast<double>(message.get_sfixed64());
          break;
        default:
          const protozero::data_view view = message.get_view();
          if (field == Field::name || field == Field::as_string)
            (field == Field::name ? key : text) = {view.data(), view.size()};
      }
    }
    if (key == "pg_name") group = text;
    if (value) numbers.emplace_back(key, *value);
  }
};

ChakraReader::ChakraReader(int ranks, const Gpu& gpu) : ranks_(ranks), gpu_(gpu) {
  define_group("0", {}, "");
}

void ChakraReader::define_group(const std::string& name, RankGroup members, const std::string& place) {
  if (members.empty()) {
    members.resize(ranks_);
    std::iota(members.begin(), members.end(), 0);
  }
  if (const auto stray = std::ranges::find_if(members, [&](int rank) { return rank < 0 || rank >= ranks_; });
      stray != members.end())
    throw InputError(
        "{}: the process group {} has rank {}, whose trace is missing. Add it; there must be a file for each "
        "rank.",
        place, in_quotes(name), *stray);
  if (std::set(members.begin(), members.end()).size() < members.size())
    throw InputError("{}: the process group {} lists a rank twice. Keep one.", place, in_quotes(name));
  const int index = group_named_.try_emplace(name, graph_.groups.size()).first->second;
  graph_.groups.resize(group_named_.size());
  graph_.groups[index] = std::move(members);
  first_uses_.erase(index);
}

static RankGroup ranks_in(const Tree& list) {
  RankGroup ranks;
  for (const Tree& rank : list.children)
    ranks.push_back(static_cast<int>(std::clamp(plain_number(rank.text).value_or(-1), -1.0, 1e9)));
  return ranks;
}

void ChakraReader::read_groups(std::string_view text, const std::string& file) {
  const Tree groups = parse_yaml(text, Place::in({file}).source);
  for (const Tree& group : groups.children) {
    if (group.kind != Tree::Kind::list || !groups.is_map())
      throw InputError(
          R"({}: this is no list of ranks. Write the process groups as {{"1": [0, 1], "2": [2, 3]}}.)",
          group.place.text());
    define_group(group.key, ranks_in(group), group.place.text());
  }
}

void ChakraReader::read_process_groups(const Record& record, const std::string& place) {
  const std::size_t from = record.inputs.find("[{");
  const std::size_t to = record.inputs.rfind("}]");
  if (!contains(record.name, "process_group:init") || to == std::string_view::npos || from > to) return;
  for (const Tree& group :
       parse_yaml(record.inputs.substr(from, to + 2 - from), Place::in({place}).source).children) {
    const Tree* name = group.find("pg_name");
    const Tree* listed = group.find("ranks");
    const Tree* size = group.find("group_size");
    RankGroup members = listed != nullptr ? ranks_in(*listed) : RankGroup();
    if (members.empty() && size != nullptr && plain_number(size->text) > ranks_) members = {ranks_};
    if (name != nullptr) define_group(name->text, std::move(members), place);
  }
}

GraphNode ChakraReader::transfer_of(const Record& record, const std::string& place) {
  constexpr double largest = 1e15;
  const double size = record.number("comm_size").value_or(0);
  const double efficiency = record.number(chakra::efficiency_attribute).value_or(1);
  if (!(size >= 0 && size <= largest && efficiency >= 1e-6 && efficiency <= 10))
    throw InputError("{}: its comm_size is out of range. Check the trace.", place);
  GraphNode node{.role = record.type == chakra::NodeType::collective ? Role::replica : Role::pipeline,
                 .collective = {Op::send, Bytes(std::max(size, 1.0))},
                 .efficiency = static_cast<float>(efficiency)};
  for (const Role role : all_of<Role>())
    node.role = record.name.substr(0, record.name.find(' ')) == name_of(role) ? role : node.role;
  if (record.type == chakra::NodeType::collective) {
    const double type = record.number("comm_type").value_or(-1);
    const auto* known = std::ranges::find(chakra::collective_types, type,
                                          [](const auto& each) { return static_cast<double>(each.first); });
    if (known == chakra::collective_types.end())
      throw InputError(
          "{}: its comm_type is missing, or is a gather or a scatter, which are not supported. Write those "
          "as sends and receives.",
          place);
    const std::string group = !record.group.empty()
                                  ? std::string(record.group)
                                  : fmt::format("{:.0f}", record.number("pg_name").value_or(0));
    const auto [entry, is_new] = group_named_.try_emplace(group, graph_.groups.size());
    if (is_new) first_uses_[entry->second] = fmt::format("{}: the process group {}", place, in_quotes(group));
    graph_.groups.resize(group_named_.size());
    std::tie(node.kind, node.collective.op, node.others) =
        std::tuple(GraphNode::Kind::collective, known->second, entry->second);
    return node;
  }
  const bool sends = record.type == chakra::NodeType::send;
  const std::optional<double> peer = record.number(sends ? "comm_dst" : "comm_src");
  if (!peer)
    throw InputError(
        "{}: has no {}, as is so in traces converted from PyTorch's. Add each message's other end.", place,
        sends ? "comm_dst" : "comm_src");
  if (!(*peer >= 0 && *peer < ranks_))
    throw InputError(
        "{}: its other end is rank {:.0f}, whose trace is missing. Add it; there must be a file for each "
        "rank.",
        place, *peer);
  const double tag = record.number("comm_tag").value_or(0);
  std::tie(node.kind, node.others, node.tag) =
      std::tuple(sends ? GraphNode::Kind::send : GraphNode::Kind::receive, static_cast<int>(*peer),
                 std::abs(tag) < 2e9 ? static_cast<int>(tag) : 0);
  return node;
}

GraphNode ChakraReader::node_of(const Record& record, const std::string& place) {
  using Type = chakra::NodeType;
  const bool is_on_host = record.number("is_cpu_op").value_or(0) != 0;
  if (record.type == Type::metadata) read_process_groups(record, place);
  if (record.type <= Type::metadata || record.type > Type::collective) return {};
  // PyTorch's calls to a collective are on the host, beside the kernel that is the traffic.
  if (record.type >= Type::send && !is_on_host) return transfer_of(record, place);
  const Seconds by_roofline = std::max(
      Flops(record.number("num_ops").value_or(0)) /
          (gpu_.bf16_flops * gpu_.gemm_efficiency * gpu_.sustained_clock),
      Bytes(record.number("tensor_size").value_or(0)) / (gpu_.memory_bandwidth * gpu_.memory_efficiency));
  const Seconds duration = record.microseconds > 0 ? record.microseconds * microsecond : by_roofline;
  if (record.microseconds > 0 && !is_on_host) graph_.has_recorded_durations = true;
  if (!(duration >= Seconds() && duration <= 30 * day))
    throw InputError("{}: takes over 30 days. Check its duration.", place);
  return {.kind = is_on_host ? GraphNode::Kind::on_host : GraphNode::Kind::on_gpu, .duration = duration};
}

void ChakraReader::read_rank(std::string_view bytes, const std::string& file) {
  RankGraph& rank = graph_.ranks.emplace_back(RankGraph{file, {}});
  std::unordered_map<std::uint64_t, int> index_of;
  std::vector<std::pair<int, std::uint64_t>> data_deps;
  std::vector<std::pair<int, std::uint64_t>> control_deps;
  try {
    const char* end = bytes.data() + bytes.size();
    bool is_metadata = true;
    for (const char* at = bytes.data(); at < end || is_metadata; is_metadata = false) {
      const std::uint64_t length = protozero::decode_varint(&at, end);
      if (length > static_cast<std::uint64_t>(end - at)) throw protozero::end_of_buffer_exception();
      const protozero::data_view view(std::exchange(at, at + length), length);
      for (protozero::pbf_reader metadata(view); is_metadata && metadata.next();) metadata.skip();
      if (is_metadata) continue;
      const Record record(view);
      const auto index = static_cast<int>(rank.nodes.size());
      const std::string place = rank.place_of({.id = record.id});
      if (!index_of.emplace(record.id, index).second)
        throw InputError("{}: two nodes have this id. Give each its own.", place);
      if (++nodes_ > limits::traced_nodes)
        throw InputError("{}: the traces are past the limit of {} nodes. Trace one step of fewer ranks.",
                         file, show_whole(limits::traced_nodes));
      rank.nodes.emplace_back(node_of(record, place)).id = record.id;
      for (const std::uint64_t other : record.data_deps) data_deps.emplace_back(index, other);
      for (const std::uint64_t other : record.control_deps) control_deps.emplace_back(index, other);
    }
  } catch (const protozero::exception&) {
    throw InputError(
        "{}: is cut short or is no Chakra trace{}. Give the protobuf file that Chakra's converter writes.",
        file, rank.nodes.empty() ? "" : fmt::format(", after node {}", rank.nodes.back().id));
  }
  // PyTorch's converter leaves control edges to nodes that it dropped, and has made data edges of the rest.
  if (std::ranges::all_of(control_deps, [&](const auto& edge) {
        return index_of.contains(edge.second) && rank.nodes[edge.first].id != edge.second;
      }))
    data_deps.insert(data_deps.end(), control_deps.begin(), control_deps.end());
  for (const auto& [index, other] : data_deps) {
    const auto found = index_of.find(other);
    if (found == index_of.end())
      throw InputError("{}: waits for node {}, which is missing. Add it, or remove the dependency.",
                       rank.place_of(rank.nodes[index]), other);
    rank.nodes[index].after.push_back(found->second);
  }
}

StepGraph ChakraReader::finish() {
  if (!first_uses_.empty())
    throw InputError("{} is not defined. List its ranks in PREFIX.json, as in {{\"1\": [0, 1]}}.",
                     first_uses_.begin()->second);
  for (RankGraph& rank : graph_.ranks) {
    // Chakra gives one rank's input, and nccl-tests the whole.
    for (GraphNode& node : rank.nodes) {
      if (node.kind == GraphNode::Kind::collective && node.collective.op == Op::all_gather)
        node.collective.size *= static_cast<double>(graph_.groups[node.others].size());
    }
  }
  link_graph(graph_);
  return std::move(graph_);
}

std::map<int, std::filesystem::path> chakra_files(const std::filesystem::path& prefix) {
  std::map<int, std::filesystem::path> files;
  const RE2 name(RE2::QuoteMeta(prefix.filename().string()) + R"(\.(\d{1,7})\.et(?:\.gz)?)");
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(prefix.has_parent_path() ? prefix.parent_path() : ".", ignored)) {
    int rank = 0;
    if (RE2::FullMatch(entry.path().filename().string(), name, &rank) &&
        (!files.contains(rank) || entry.path().extension() == ".et"))
      files[rank] = prefix.parent_path() / entry.path().filename();
  }
  return files;
}

static std::string bytes_of_trace(const std::filesystem::path& path) {
  std::string bytes;
  read_blocks(path, limits::trace_bytes, [&](std::string_view block) { bytes += block; });
  if (!bytes.starts_with("\x1F\x8B\x08")) return bytes;
  boost::iostreams::filtering_istream packed;
  packed.push(boost::iostreams::gzip_decompressor());
  packed.push(boost::iostreams::array_source(bytes.data(), bytes.size()));
  std::string plain;
  for (std::array<char, 1U << 16U> block{};
       plain.size() <= limits::trace_bytes && packed.read(block.data(), block.size()).gcount() > 0;)
    plain.append(block.data(), packed.gcount());
  if (packed.bad() || plain.size() > limits::trace_bytes)
    throw InputError("{}: is damaged, or unpacks to over {} MiB. Unpack it with gunzip to see which.",
                     path.string(), limits::trace_bytes >> 20U);
  return plain;
}

StepGraph load_chakra(const std::filesystem::path& prefix, const Gpu& gpu) {
  const std::map<int, std::filesystem::path> files = chakra_files(prefix);
  const int ranks = files.empty() ? 1 : files.rbegin()->first + 1;
  for (int rank = 0; rank < ranks; ++rank) {
    if (!files.contains(rank))
      throw InputError(
          "{}: the trace of rank {} is missing. Add it; model.chakra is the start of the name of a file for "
          "each rank.",
          printable(chakra::file_of(prefix, rank)), rank);
  }
  if (ranks > limits::traced_ranks)
    throw InputError("{}: {} ranks is past the limit of {}. Trace a smaller job.", prefix.string(),
                     show_whole(ranks), show_whole(limits::traced_ranks));
  ChakraReader reader(ranks, gpu);
  if (const std::string groups = chakra::groups_file_of(prefix); std::filesystem::exists(groups))
    reader.read_groups(read_text(groups, limits::yaml_bytes), printable(groups));
  for (const auto& [rank, path] : files) reader.read_rank(bytes_of_trace(path), printable(path.string()));
  return reader.finish();
}

}  // namespace trainsim
