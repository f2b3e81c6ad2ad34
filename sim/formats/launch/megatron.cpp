#include "sim/formats/launch/megatron.hpp"

namespace trainsim {

const Dialect& megatron_dialect() {
  static const Dialect dialect = [] {
    std::vector<Mapping> rows;
    for (const auto part : {megatron::model_rows, megatron::training_rows, megatron::layout_rows,
                            megatron::software_rows, megatron::checkpoint_rows})
      std::ranges::move(part(), std::back_inserter(rows));
    return Dialect{
        rows, megatron::gpus, megatron::nearest_software, megatron::unmodelled,
        R"((lr|min_lr|adam|log|logging|wandb|tensorboard|eval|exit|save|load|data|train_data|valid|test|tokenizer|vocab|merge|init|rotary|rope|mscale|)"
        R"(ckpt|dist_ckpt|master|node|rdzv|seed|split|clip_grad|weight_decay|norm|normalization|layernorm|loss|initial_loss|hysteresis|timing|mock|)"
        R"(num_workers|mmap|make_vocab|max_position|finetune|use_mcore|transformer_impl|distributed_backend|moe_aux|moe_z|mtp_loss|auto_detect|)"
        R"(bf16|fp16|squared_relu|is_hybrid|check_for_nan|use_persistent|nnodes|nproc|account_for|use_distributed_optimizer|use_flash_attn|grad_reduce|enable_experimental|moe_router_(load|score|pre|bias|enable|topk|num_groups))(_\w*)?)"};
  }();
  return dialect;
}

}  // namespace trainsim
