#pragma once

#include <protozero/types.hpp>
#include <string>

#include "models/training/step_graph.hpp"

// The numbers of Chakra's et_def.proto (mlcommons/chakra), which its reader and its writer share.

namespace trainsim::chakra {

enum class MetadataField : protozero::pbf_tag_type { version = 1 };
enum class NodeField : protozero::pbf_tag_type {
  id = 1,
  name,
  type,
  control_deps,
  data_deps,
  start,
  duration,
  inputs,
  outputs,
  attribute
};
enum class AttributeField : protozero::pbf_tag_type {
  name = 1,
  as_double = 3,
  as_float = 5,
  as_int32 = 7,
  as_int64 = 9,
  as_sint32 = 15,
  as_sint64 = 17,
  as_bool = 27,
  as_string = 29
};
enum class NodeType { invalid, metadata, load, store, compute, send, receive, collective };
enum class CollectiveType {
  all_reduce,
  reduce,
  all_gather,
  gather,
  scatter,
  broadcast,
  all_to_all,
  reduce_scatter,
  reduce_scatter_block,
  barrier
};

inline constexpr std::array collective_types{
    std::pair{CollectiveType::all_reduce, Op::all_reduce},
    std::pair{CollectiveType::all_gather, Op::all_gather},
    std::pair{CollectiveType::reduce_scatter, Op::reduce_scatter},
    std::pair{CollectiveType::broadcast, Op::broadcast}, std::pair{CollectiveType::all_to_all, Op::alltoall},
    // These move as much as one of ours does.
    std::pair{CollectiveType::reduce_scatter_block, Op::reduce_scatter},
    std::pair{CollectiveType::reduce, Op::broadcast}, std::pair{CollectiveType::barrier, Op::all_reduce}};

/// Ours, which other readers pass over.
inline constexpr std::string_view efficiency_attribute = "trainsim_efficiency";

inline std::string file_of(const std::string& prefix, int rank) {
  return prefix + "." + std::to_string(rank) + ".et";
}
inline std::string groups_file_of(const std::string& prefix) { return prefix + ".json"; }

}  // namespace trainsim::chakra
