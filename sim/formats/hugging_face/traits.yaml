# What families.yaml builds its families from. docs/reference/hugging-face.md explains an entry.

columns:
  size: [num_hidden_layers, hidden_size, num_attention_heads, num_key_value_heads, head_dim, intermediate_size,
         vocab_size, tie_word_embeddings]
  experts: [num_experts, num_experts_per_tok, moe_intermediate_size, n_shared_experts, first_k_dense_replace]
  ranks: [q_lora_rank, kv_lora_rank, qk_rope_head_dim, qk_nope_head_dim, v_head_dim]

other_names:
  num_hidden_layers: [n_layer, n_layers, num_layers, num_blocks]
  hidden_size: [n_embd, d_model, n_embed, embedding_dim]
  num_attention_heads: [n_head, n_heads, num_heads, attention_heads]
  num_key_value_heads: [num_kv_heads, n_head_kv, kv_n_heads, attn_config.kv_n_heads, multi_query_group_num,
                        num_attention_groups]
  head_dim: [attention_head_dim, kv_channels]
  intermediate_size: [n_inner, ffn_dim, ffn_hidden_size, ffn_config.ffn_hidden_size, dff]
  vocab_size: [padded_vocab_size]
  tie_word_embeddings: [tie_embedding]
  max_position_embeddings: [n_positions]
  hidden_act: [hidden_activation, activation_function]
  sliding_window: [sliding_window_size, attention_window_size]
  sliding_window_pattern: [_sliding_window_pattern, global_attn_every_n_layers]
  layer_types: [layers_block_type, attention_layers]
  num_experts: [num_local_experts, n_routed_experts, moe_num_experts, ffn_config.moe_num_experts]
  num_experts_per_tok: [num_experts_per_token, experts_per_token, top_k_experts, moe_top_k, ffn_config.moe_top_k,
                        moe_topk, moe_k]
  moe_intermediate_size: [expert_ffn_hidden_size]
  n_shared_experts: [num_shared_experts, moe_num_shared_experts]
  shared_intermediate_size: [shared_expert_intermediate_size, moe_shared_expert_intermediate_size, share_expert_dim,
                             share_expert_dims]
  first_k_dense_replace: [num_dense_layers, dense_mlp_idx]
  n_group: [num_expert_group]
  num_nextn_predict_layers: [num_mtp_layers, mtp_num_hidden_layers]
  mamba_d_state: [state_size, ssm_state_size]
  mamba_d_conv: [conv_kernel, conv1d_width]
  mamba_expand: [expand]
  mamba_dt_rank: [time_step_rank]
  mamba_n_heads: [mamba_num_heads, n_mamba_heads]
  mamba_n_groups: [n_groups, mamba_ngroups]

# Where a multimodal config keeps its decoder, and the keys that it may keep outside.
nests: [thinker_config, text_config, llm_config, language_config]
outer_keys: [tie_word_embeddings, is_encoder_decoder, vision_config, audio_config, quantization_config]

# These change the count. In a family that gives them no default, not even ~, they put it in doubt.
telling_keys: [num_experts, kv_lora_rank, hybrid_override_pattern, linear_num_key_heads, mamba_d_state, attn_type_list,
               block_configs, per_layer_config, cross_attention_layers, add_cross_attention, num_kv_shared_layers,
               hidden_size_per_layer_input, index_topk]

# In a family that is not known, a key that is not read is judged by its name and the words in it. The first list wins.
words_of_no_weights: [token, id, eps, epsilon, dropout, pdrop, rope, rotary, theta, scale, scaling, range, std, cache,
                      dtype, version, path, architectures, loss, coef, alpha, bias, norm, softcapping, position,
                      positions, length, len, window, pretraining, auto, vision, audio, image, video, quantization,
                      id2label, label2id, labels, generation, task, beams, beam, sequences, chunk, top, topk,
                      temperature, penalty, output, return, summary, ctx, ep, func, method, model, tokens,
                      block_size]
words_of_weights: [size, sizes, dim, dims, rank, num, n, d, heads, layers, experts, groups, width, embeddings, ratio,
                   mult, multiple, pattern, configs]

traits:
  # Every family starts from this one.
  decoder:
    $layers: num_hidden_layers
    $hidden: hidden_size
    $heads: num_attention_heads
    $kv_heads: num_key_value_heads
    $head_dim: head_dim or $rounded_dim
    $ffn: intermediate_size[i]
    $vocab: vocab_size
    $gated_mlp: 1
    $tied_embeddings: tie_word_embeddings
    use_sliding_window: true
    $sliding_window.tokens: sliding_window if use_sliding_window
    $attention: not $window
    $mlp: not $experts
    $moe.groups: n_group if topk_group and topk_group < n_group and $moe.experts % n_group == 0
      and $moe.top_k * n_group <= $moe.experts * topk_group
    $moe.top_groups: topk_group if $moe.groups
    # The map works these out itself, so that they follow an override of `heads` or `hidden`.
    $rounded_dim: $hidden // $heads if $hidden % $heads
    $dim: $head_dim or $hidden // $heads
    $kv: $kv_heads or $heads
    $kind: layer_types[i]
    $kinds: "'full_attention attention sliding_attention'"
    $window: $sliding_window.tokens and ($kind in 'sliding_attention chunked_attention hybrid_sliding local'
      if $kind else $slides)
    $slides: (i + 1) % sliding_window_pattern if sliding_window_pattern else 1
    other_weights:
      norms: $extra_norms * $hidden
      biases: ($heads + 2 * $kv) * $dim if ($qkv_bias or attention_bias) and ($attention or $window)
        and not ($biases or kv_lora_rank)
    doubts:
      layer_types: layer_types and not $kind in $kinds
    assumed: {}
    not_modelled:
      the audio encoder (audio_config): audio_config
      quantized weights (training.precision sets the precision) (quantization_config): quantization_config
      
      logit soft-capping (attn_logit_softcapping): attn_logit_softcapping
      attention in parallel with the MLP (parallel_attn): parallel_attn
      attention in parallel with the MLP (use_parallel_residual): use_parallel_residual

  never_tied: {$tied_embeddings: 0}  # In transformers, whatever the config says.
  split_hidden: {$head_dim: $rounded_dim}
  one_kv_for_each_head: {like: split_hidden, $kv_heads: 0}
  normed_heads: {$qk_norm: 1}
  normed_projections: {other_weights: {query and key norms: ($heads + $kv) * $dim if $attention or $window}}
  gpt: {like: one_kv_for_each_head, $gated_mlp: 0, $biases: 1, $ffn: intermediate_size or 4 * $hidden}
  learned_positions: {$learned_positions: max_position_embeddings}
  optional_window: {use_sliding_window: false, sliding_window: 4096}
  first_of_four_is_full: {$slides: i % 4}

  per_layer_inputs:
    vocab_size_per_layer_input: 262144
    hidden_size_per_layer_input: 256
    other_weights:
      per-layer embeddings: hidden_size_per_layer_input * (vocab_size_per_layer_input + 3 * $hidden) + $hidden
        if hidden_size_per_layer_input
  shared_keys:
    num_kv_shared_layers: 0
    $shares_keys: num_kv_shared_layers < $layers and i >= $layers - num_kv_shared_layers
    other_weights:
      keys and values that layers share: -2 * $kv * $dim * $hidden if $shares_keys

  routed:
    $experts: num_experts[i] and $sparse
    $sparse: 1
    $moe.experts: num_experts[i]
    $moe.top_k: 1 if num_experts == 1 else num_experts_per_tok[i]
    $moe.ffn: intermediate_size
  fine_grained:
    like: routed
    $sparse: mlp_layer_types[i] != 'dense' if mlp_layer_types else $sparse_by_rule
    $sparse_by_rule: i >= first_k_dense_replace
    $moe.ffn: moe_intermediate_size
    $moe.shared_ffn: n_shared_experts * moe_intermediate_size
    doubts:
      mlp_layer_types: mlp_layer_types and not mlp_layer_types[i] in 'dense sparse moe hash_moe'
  qwen_experts:
    like: routed
    decoder_sparse_step: 1
    $sparse: not i in mlp_only_layers and (i + 1) % decoder_sparse_step == 0
    $moe.ffn: moe_intermediate_size
  six_unless_given:
    $moe.top_k: num_experts_per_tok or 6
    assumed: {a token goes to 6 experts (num_experts_per_tok): $experts and not num_experts_per_tok}
  one_shared_width: {$moe.shared_ffn: shared_intermediate_size}

  latent:
    $kv_heads: 0
    $head_dim: 0
    $latent_attention.q_rank: q_lora_rank
    $latent_attention.kv_rank: kv_lora_rank
    $latent_attention.rope_dim: qk_rope_head_dim
    $latent_attention.nope_dim: qk_nope_head_dim
    $latent_attention.value_dim: v_head_dim
  indexed:
    index_topk: 2048
    index_head_dim: 128
    $kinds: "'full_attention deepseek_sparse_attention linear_attention'"
    $indexer: $attention and not (indexer_types[i] or index_topk_pattern[i] or $indexer_by_rule) in 'shared S'
    $indexer_by_rule: "'shared' if index_topk_freq and i >= index_skip_topk_offset
      and (i + 1 - index_skip_topk_offset) % index_topk_freq"
    index_skip_topk_offset: 2
    other_weights:
      the indexer: (q_lora_rank * index_n_heads + $hidden + 2) * index_head_dim + $hidden * index_n_heads if $indexer
    not_modelled: {sparse attention (index_topk): index_topk}
  hyper_connections:
    hc_mult: 4
    $mixes: (2 + hc_mult) * hc_mult
    other_weights: {hyper-connections: 2 * $mixes * hc_mult * $hidden}

  # $recurrent says which layers have linear attention or a state space in place of attention.
  hybrid:
    $kinds: "'full_attention attention linear_attention mamba conv'"
    $recurrent: $kind in 'linear_attention mamba conv' if $kind else $recurrent_by_rule
    $recurrent_by_rule: 1
    $attention: not $recurrent
    $window: 0
  linear:
    like: hybrid
    $linear_attention: $recurrent
    $linear_attention.value_heads: $linear_attention.key_heads
    $linear_attention.value_dim: $linear_attention.key_dim
    $decay_weights: 2 * $linear_attention.value_heads * $hidden
  delta_net:
    like: linear
    linear_num_key_heads: 16
    linear_num_value_heads: 32
    linear_key_head_dim: 128
    linear_value_head_dim: 128
    linear_conv_kernel_dim: 4
    full_attention_interval: 4
    $recurrent_by_rule: (i + 1) % full_attention_interval
    $linear_attention.key_heads: linear_num_key_heads
    $linear_attention.value_heads: linear_num_value_heads
    $linear_attention.key_dim: linear_key_head_dim
    $linear_attention.value_dim: linear_value_head_dim
    $linear_attention.conv: linear_conv_kernel_dim
  kimi_delta:
    like: linear
    linear_head_dim: 128
    linear_conv_kernel_dim: 4
    $linear_attention.key_heads: linear_attn_config['num_heads'] or linear_num_heads
    $linear_attention.key_dim: linear_attn_config['head_dim'] or linear_head_dim
    $linear_attention.conv: linear_attn_config['short_conv_kernel_size'] or linear_conv_kernel_dim
    $linear_attention.gate_rank: $linear_attention.key_dim
    $channels: $linear_attention.key_heads * $linear_attention.key_dim
    other_weights:
      the forget gate: $linear_attention.key_dim * ($hidden + $channels) + $channels - $decay_weights / 2 if $recurrent
  state_space:
    like: hybrid
    mamba_d_conv: 4
    mamba_expand: 2
    $state_space: $recurrent
    $state_space.inner: mamba_expand * $hidden // 1
    $state_space.state: mamba_d_state
    $state_space.conv: mamba_d_conv
  first_mamba:
    like: state_space
    mamba_d_state: 16
    $state_space.step_rank: mamba_dt_rank or ($hidden + 15) // 16
  second_mamba:
    like: state_space
    mamba_d_state: 256
    mamba_n_heads: 128
    mamba_n_groups: 1
    $state_space.heads: mamba_n_heads
    $state_space.groups: mamba_n_groups
  # Some layers also run a transformer block, whose weights they share. It reads a vector twice as wide.
  shared_block:
    $kinds: "'linear_attention mamba hybrid'"
    $state_space: 1
    $attention: $kind == 'hybrid' if $kind else $shares_by_rule
    $mlp: $attention
    $head_dim: head_dim or 2 * $hidden // $heads
    $qkv: ($heads + 2 * $kv) * $dim * $hidden
    $copies: (num_mem_blocks or 1) if i == 0
    $block: $qkv + ($heads * $dim + 3 * $ffn + 2) * $hidden
    other_weights:
      blocks that layers share: ($hidden * $hidden - $block if $attention) + $copies * ($block + $qkv + $hidden)
    doubts: {tie_word_embeddings: not tie_word_embeddings}  # In transformers, this also unties the blocks.

  # For a model_type that is not known: whatever its keys usually mean.
  unknown:
    like: [fine_grained, latent]
    num_experts: ~
    kv_lora_rank: ~
    $kv_heads: 0 if kv_lora_rank else num_key_value_heads or multi_query
    $head_dim: 0 if kv_lora_rank else head_dim or $rounded_dim
    $gated_mlp: not hidden_act or hidden_act in 'silu swish swiglu geglu reglu glu fast-swiglu'
    $ffn: intermediate_size_mlp if intermediate_size_mlp else intermediate_size[i]
      or ((expansion_ratio or 4) * $hidden if not $gated_mlp)
    $experts: num_experts[i] > 1 and $sparse
    $step: decoder_sparse_step or interleave_moe_layer_step or expert_layer_period or moe_layer_freq or 1
    $sparse_by_rule: i >= first_k_dense_replace and not i in mlp_only_layers
      and (moe_layer_freq[i] if len(moe_layer_freq) else (i + 1) % $step == 0)
    $moe.ffn: moe_intermediate_size[i] or intermediate_size[i]
    $moe.shared_ffn: shared_intermediate_size or n_shared_experts[i] * $moe.ffn
