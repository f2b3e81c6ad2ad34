#include "models/reliability/failures.hpp"

namespace trainsim {
namespace {

/// What losing one part of this kind does to the job.
Cause of_part(Cause cause, FabricPart part, const PartsInUse& parts) {
  constexpr PerEnum<FabricPart, Scope> cuts_off{
      {Scope::node, Scope::leaf, Scope::pod, Scope::pod, Scope::leaf, Scope::pod, Scope::pod}};
  cause.mtbf = cause.mtbf / parts.count;
  cause.per = cuts_off[part];
  cause.stream = 1 + static_cast<int>(part);
  if (cause.effect->stalls && parts.is_vital) return cause;
  if (cause.effect->passes())
    cause.effect = parts.is_vital ? effects().data() : &*std::ranges::find_if(effects(), &Effect::degrades);
  // No spare node helps where a whole pod is cut off.
  if (!parts.is_vital || cause.per == Scope::pod) cause.lacking = part;
  return cause;
}

void add_for_job(std::vector<Cause>& causes, Cause cause, const Fleet& fleet) {
  if (cause.is_of_fabric()) {
    for (const FabricPart part : all_of<FabricPart>()) {
      const bool is_counted = cause.per == Scope::leaf
                                  ? part == FabricPart::leaf
                                  : (cause.per == Scope::cable) == (part < FabricPart::leaf);
      if (is_counted) causes.push_back(of_part(cause, part, fleet.parts[part]));
    }
    return;
  }
  cause.mtbf = cause.mtbf / fleet.count(cause.per);
  if (cause.node_gpus && cause.per == Scope::rack)
    cause.mtbf *= 1.0 * *cause.node_gpus / (fleet.nodes_in_domain * fleet.gpus_per_node);
  if (cause.per == Scope::rack) cause.per = Scope::domain;
  if (cause.node_gpus && cause.per == Scope::node) cause.mtbf *= 1.0 * *cause.node_gpus / fleet.gpus_per_node;
  // A job cannot run on without some of its nodes.
  if (cause.effect->degrades) cause.effect = effects().data();
  causes.push_back(cause);
}

bool is_stop(const Cause& cause) { return cause.needs_fix; }

/// Gives the causes that count this mean time between them all.
void rescale(std::vector<Cause>& causes, bool (*counts)(const Cause&), Seconds wanted) {
  const Seconds mtbf = mtbf_of(causes, counts);
  for (Cause& cause : causes) cause.mtbf *= counts(cause) && mtbf != forever ? wanted / mtbf : 1;
}

}  // namespace

std::vector<Cause> causes_for_job(const Failures& failures, const Fleet& fleet) {
  std::vector<Cause> causes;
  for (const Cause& cause : failures.causes) add_for_job(causes, cause, fleet);
  if (failures.job_mtbf) rescale(causes, interrupts, *failures.job_mtbf);
  if (failures.stop_mtbf) rescale(causes, is_stop, *failures.stop_mtbf);
  for (Cause& cause : causes) {
    cause.mtbf *= 1 / (failures.scale * (is_stop(cause) ? failures.stop_scale : 1));
    if (!failures.has_spread || !cause.has_built_in_rate) continue;
    if (is_stop(cause) && !failures.stop_mtbf) cause.varies_with = Practice::stop_rate;
    if (is_fault(cause) && !failures.job_mtbf) cause.varies_with = Practice::fault_rate;
  }
  if (!failures.incident_list) return causes;

  const IncidentList& incident_list = *failures.incident_list;
  std::vector<int> counts(incident_list.causes.size());
  for (const RecordedFault& fault : incident_list.faults) ++counts[fault.cause];
  for (std::size_t index = 0; index < counts.size(); ++index) {
    causes.push_back({.name = incident_list.causes[index],
                      .mtbf = incident_list.span * incident_list.nodes /
                              (1.0 * counts[index] * fleet.nodes() * failures.scale)});
  }
  return causes;
}

}  // namespace trainsim
