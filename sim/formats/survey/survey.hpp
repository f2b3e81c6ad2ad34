#pragma once

#include <string_view>

#include "models/fabric/blueprint.hpp"

namespace trainsim {

/// What an operator's file tells of a cluster. Slurm's files have no cables, speeds or NICs.
struct Survey {
  struct Port {
    int leaf;
    Bandwidth bandwidth{};
    std::string device{};
  };
  struct Node {
    std::string name;
    std::vector<Port> ports{};
    int block = absent;
  };
  struct Bundle {
    int lower;
    int upper;
    int cables = 0;
    Bandwidth bandwidth{};
  };

  std::string file;
  bool has_cables = false;
  std::vector<Node> nodes{};
  std::vector<std::string> switches{};
  std::vector<Bundle> bundles{};
  std::vector<std::string> notes{};
  std::vector<std::string> doubts{};  ///< To be warned of.
  bool has_only_adapters = false;     ///< Its nodes are adapters whose hosts are not known.
};

/// Tells the format from the text.
Survey read_survey(std::string_view text, const std::string& file);
Survey read_slurm_conf(std::string_view text, const std::string& file);
Survey read_slurm_yaml(std::string_view text, const std::string& file);
Survey read_ibnetdiscover(std::string_view text, const std::string& file);

/// Fills in what the survey lacks, and says in `notes` what it assumed.
Fabric build_from_survey(Survey survey, const NodeDesign& design, double oversubscription,
                         std::vector<std::string>& notes);

/// "a, b, c and 5 more"
std::string list_some(const std::vector<std::string>& names);

}  // namespace trainsim
