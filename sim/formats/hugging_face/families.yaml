# Each model_type's defaults and shape, as in Hugging Face's transformers 5.17. traits.yaml names the columns of `size`,
# `experts` and `ranks`, and holds the traits. docs/reference/hugging-face.md explains an entry.

# Dense, with a gated MLP
llama: {size: [32, 4096, 32, ~, ~, 11008, 32000, false]}
bitnet: {size: [30, 2560, 20, 5, ~, 6912, 128256, false], other_weights: {norms: $hidden + $ffn}}
chameleon: {size: [32, 4096, 32, 32, ~, 11008, 65536, false]}
cohere: {size: [40, 8192, 64, ~, ~, 22528, 256000, true], $extra_norms: -1}
cohere2: {size: [40, 8192, 64, ~, ~, 22528, 256000, true], sliding_window: 4096,
  sliding_window_pattern: 4, $extra_norms: -1}
cohere_compass_text: {like: cohere2, $slides: 0}
cwm: {size: [64, 6144, 48, 8, 128, 21504, 128256, false], like: first_of_four_is_full, sliding_window: 8192}
diffllama: {size: [16, 2048, 32, ~, ~, 8192, 32000, false]}
doge:
  size: [32, 1024, 8, ~, ~, 2048, 32768, false]
  like: normed_heads
  num_experts: 16384
  other_weights:
    norms: 2 * $hidden
    the dynamic mask: $kv * $kv * $dim
    experts of one neuron: 2 * num_experts * $hidden if is_moe
emu3_text_model: {size: [32, 4096, 32, 8, ~, 14336, 184622, false]}
ernie4_5: {size: [18, 1024, 16, 2, 128, 3072, 103424, true]}
exaone4:
  size: [32, 4096, 32, 32, ~, 16384, 102400, false]
  like: normed_heads
  sliding_window: 4096
  sliding_window_pattern: 4
  $letters: len(sliding_window_pattern)
  $slides: sliding_window_pattern[i % $letters] == 'L' if $letters else (i + 1) % sliding_window_pattern
glm: {size: [40, 4096, 32, 2, 128, 13696, 151552, false], attention_bias: true}
glm4: {like: glm, $extra_norms: 2}
glm4v_text: {size: [40, 4096, 32, 2, ~, 13696, 151552, false], like: [glm4, split_hidden]}
glm_ocr_text: {size: [16, 1024, 16, 8, ~, 4096, 59392, false], $extra_norms: 2}
granite: {size: [32, 4096, 32, ~, ~, 11008, 32000, false]}
granite_swa: {size: [24, 2560, 20, 4, ~, 8192, 100352, true], like: first_of_four_is_full, sliding_window: 128}
helium: {size: [24, 2560, 20, 20, 128, 7040, 48000, false],
  other_weights: {a square output projection: ($hidden - $heads * $dim) * $hidden}}
hrm_text:
  size: [16, 1536, 12, ~, 128, 4096, 151808, false]
  $layers: 2 * (num_layers_per_stack or num_hidden_layers)
  $kv_heads: 0
  $gated_attention: 1
  $extra_norms: -2
  not_modelled: {that each stack runs several times (H_cycles and L_cycles): 1}
hunyuan_v1_dense: {size: [32, 4096, 32, ~, ~, 11008, 290943, false], like: normed_heads, num_experts: ~,
  kv_lora_rank: ~, doubts: {use_mla: use_mla, use_cla: use_cla}}
hunyuan_vl_text: {size: [32, 4096, 32, ~, ~, 11008, 290943, true], like: hunyuan_v1_dense}
hyperclovax: {size: [32, 4096, 32, ~, ~, 11008, 32000, false], use_post_norm: true, $extra_norms: 2 * use_post_norm}
minicpm3:
  size: [62, 2560, 40, ~, ~, 6400, 73448, true]
  like: latent
  ranks: [768, 256, 32, 64]
  $latent_attention.value_dim: v_head_dim or $hidden // $heads
ministral: {size: [32, 4096, 32, 8, ~, 14336, 32000, false], sliding_window: 4096}
ministral3: {size: [34, 4096, 32, 8, 128, 14336, 131072, false]}
mistral: {size: [32, 4096, 32, 8, ~, 14336, 32000, false], sliding_window: 4096}
mllama_text_model:
  size: [40, 4096, 32, 8, ~, 14336, 128256, false]
  like: [split_hidden, never_tied]
  cross_attention_layers: ~
  other_weights: {image tokens: 8 * $hidden if i == 0}
  not_modelled: {cross-attention (cross_attention_layers): 1}
modernbert-decoder:
  size: [22, 768, 12, ~, ~, 1152, 50368, true]
  like: one_kv_for_each_head
  local_attention: 128
  sliding_window_pattern: 3
  $sliding_window.tokens: local_attention // 2
  $slides: i % sliding_window_pattern
  other_weights: {the output transform: $hidden * $hidden + $vocab if i == 0}
moshi: {size: [32, 4096, 32, ~, ~, 22528, 32000, false], like: never_tied, sliding_window: 3000,
  $ffn: intermediate_size // 2}
muse_glimmer_text: {size: [52, 6656, 32, 2, 128, 19968, 202048, false], sliding_window: 2048,
  $slides: ($layers - 1 - i) % 4, $gated_attention: 1, $extra_norms: 2}
olmo: {size: [32, 4096, 32, ~, ~, 11008, 50304, false], $extra_norms: -2}
olmo2: {size: [32, 4096, 32, ~, ~, 11008, 50304, false], like: normed_projections}
olmo3: {like: olmo2, sliding_window: 4096, sliding_window_pattern: 4}
paddleocr_vl_text: {like: ernie4_5}
phi3: {size: [32, 3072, 32, ~, ~, 8192, 32064, false]}
qwen2: {size: [32, 4096, 32, 32, ~, 22016, 151936, false], like: optional_window, max_window_layers: 28,
  $slides: i >= max_window_layers, $qkv_bias: 1}
qwen2_5_omni_text: {size: [28, 3584, 28, 4, ~, 18944, 152064, true], like: qwen2}
qwen2_vl_text: {size: [80, 8192, 64, 8, ~, 29568, 152064, false], like: [qwen2, split_hidden], max_window_layers: 80}
qwen2_5_vl_text: {like: qwen2_vl_text}
qwen3: {size: [32, 4096, 32, 32, 128, 22016, 151936, false], like: [qwen2, normed_heads], $qkv_bias: 0}
qwen3_vl_text: {like: qwen3}
seed_oss: {size: [64, 4096, 80, 8, 128, 27648, 155136, false], attention_bias: true}
smollm3: {size: [36, 2048, 16, 4, ~, 11008, 128256, true], like: optional_window, sliding_window: ~,
  $slides: (i + 1) % 4 == 0}
stablelm: {size: [32, 2560, 32, 32, ~, 6912, 50304, false], like: split_hidden,
  $extra_norms: 2 - 2 * use_parallel_residual, $qkv_bias: use_qkv_bias}
youtu: {size: [32, 2048, 16, ~, ~, 6144, 128256, true], like: latent, ranks: [1536, 512, 64, 128, 128]}

# Gemma
gemma: {size: [28, 3072, 16, 16, 256, 24576, 256000, true]}
gemma2: {size: [26, 2304, 8, 4, 256, 9216, 256000, true], sliding_window: 4096,
  sliding_window_pattern: 2, attn_logit_softcapping: 50, $extra_norms: 2}
vaultgemma: {like: gemma2, $extra_norms: 0}
gemma3_text: {size: [26, 2304, 8, 4, 256, 9216, 262208, true], like: normed_heads,
  sliding_window: 4096, sliding_window_pattern: 6, $extra_norms: 2}
gemma3n_text:
  size: [35, 2048, 8, 2, 256, 16384, 262400, true]
  like: [gemma3_text, per_layer_inputs, shared_keys]
  sliding_window: 512
  sliding_window_pattern: 5
  num_kv_shared_layers: 15
  laurel_rank: 64
  altup_num_inputs: 4
  other_weights:
    low-rank residuals: (2 * laurel_rank + altup_num_inputs + 3) * $hidden
    parallel residual streams: 2 * (altup_num_inputs - 1) * $hidden * $hidden if i == 0
gemma4_unified_text:
  size: [30, 2304, 8, 4, 256, 9216, 262144, true]
  like: [gemma3_text, shared_keys]
  sliding_window: 1024
  global_head_dim: 512
  per_layer_config: ~
  num_experts: ~
  hidden_size_per_layer_input: ~
  $window: i < $layers - 1 and ($kind == 'sliding_attention' if $kind else (i + 1) % 6)
  $global: not $window and not per_layer_config
  $head_dim: per_layer_config[i]['head_dim'] or (global_head_dim if $global) or head_dim
  $kv_heads: per_layer_config[i]['num_key_value_heads']
    or (num_global_key_value_heads if $global and attention_k_eq_v) or num_key_value_heads
  $ffn: intermediate_size * (2 if use_double_wide_mlp and $shares_keys else 1)
  other_weights:
    keys that are also the values: -$kv * $dim * $hidden if attention_k_eq_v and not ($window or $shares_keys)
gemma4_text:
  like: [gemma4_unified_text, per_layer_inputs, routed]
  sliding_window: 512
  $sparse: enable_moe_block
  $moe.ffn: moe_intermediate_size
  $moe.shared_ffn: $ffn
  $extra_norms: 6 if $experts else 2

# Dense, with a plain MLP
apertus: {size: [32, 4096, 32, ~, ~, 14336, 131072, false], like: normed_heads, $gated_mlp: 0}
arcee: {size: [32, 2560, 32, ~, ~, 18432, 32000, false], $gated_mlp: 0}
biogpt: {size: [24, 1024, 16, ~, ~, 4096, 42384, true], like: gpt, max_position_embeddings: 1024,
  $learned_positions: max_position_embeddings + 2}
bloom: {size: [2, 64, 8, ~, ~, ~, 250880, true], like: gpt, $ffn: 4 * $hidden, $hidden: n_embed or hidden_size}
cosmos3_edge_text: {size: [28, 2048, 16, 8, 128, 9216, 131072, false], $gated_mlp: 0}
ctrl: {size: [48, 1280, 16, ~, ~, 8192, 246534, true], like: gpt, other_weights: {output biases: $vocab if i == 0}}
falcon:
  size: [32, 4544, 71, ~, ~, ~, 65024, true]
  like: gpt
  multi_query: true
  parallel_attn: true
  $kv_heads: num_key_value_heads if new_decoder_architecture else multi_query
  $biases: bias
  $extra_norms: 0 if bias or (parallel_attn and not new_decoder_architecture) else 2
gpt2: {size: [12, 768, 12, ~, ~, ~, 50257, true], like: [gpt, learned_positions], max_position_embeddings: 1024}
gpt-sw3: {like: gpt2}
gpt_bigcode: {like: gpt2, multi_query: true, $kv_heads: multi_query}
gpt_neo:
  size: [24, 2048, 16, ~, ~, ~, 50257, true]
  like: [gpt, learned_positions]
  max_position_embeddings: 2048
  window_size: 256
  $kinds: "'global local'"
  $sliding_window.tokens: window_size
  $slides: i % 2
  $extra_norms: -3
gpt_neox: {size: [44, 6144, 64, ~, ~, 24576, 50432, false], like: gpt, use_parallel_residual: true}
gpt_neox_japanese: {size: [32, 2560, 32, ~, ~, ~, 32000, true], like: gpt, intermediate_multiple_size: 4,
  $ffn: intermediate_multiple_size * $hidden, $biases: 0, $extra_norms: 2}
gptj: {size: [28, 4096, 16, ~, ~, ~, 50400, false], like: gpt, $extra_norms: -6,
  other_weights: {output biases: $vocab if i == 0}}
codegen: {like: gptj}
jais2: {size: [32, 3328, 26, ~, ~, 26624, 150272, false], $gated_mlp: 0, $biases: 1}
mpt: {size: [24, 2048, 16, ~, ~, ~, 50368, true], like: gpt, expansion_ratio: 4,
  $ffn: expansion_ratio * $hidden // 1, $biases: 0, doubts: {expansion_ratio: expansion_ratio != 4}}
nanochat: {size: [12, 768, 6, ~, ~, 8192, 50304, false], $gated_mlp: 0, $extra_norms: -2}
nemotron: {size: [32, 6144, 48, ~, ~, 24576, 256000, false], $gated_mlp: 0, $extra_norms: 2}
openai-gpt: {size: [12, 768, 12, ~, ~, ~, 40478, true], like: gpt2, max_position_embeddings: 512, $ffn: 4 * $hidden}
opt:
  size: [12, 768, 12, ~, ~, 3072, 50272, true]
  like: gpt
  max_position_embeddings: 2048
  enable_bias: true
  $biases: enable_bias
  $learned_positions: max_position_embeddings + 2
  $narrower: $hidden - (word_embed_proj_dim or $hidden)
  other_weights:
    a narrow embedding: 2 * word_embed_proj_dim * $hidden - $narrower * $vocab * (2 - tie_word_embeddings)
      if $narrower and i == 0
persimmon: {size: [36, 4096, 64, ~, ~, 16384, 262144, false], like: gpt}
phi: {size: [24, 2048, 32, ~, ~, 8192, 51200, false], $gated_mlp: 0, $biases: 1, $extra_norms: -2,
  other_weights: {output biases: $vocab if i == 0}}
starcoder2: {size: [30, 3072, 24, 2, ~, 12288, 49152, true], $gated_mlp: 0, use_bias: true, $biases: use_bias}
xglm: {size: [24, 1024, 16, ~, ~, 4096, 256008, true], like: gpt}

# Experts
afmoe: {size: [32, 2048, 16, ~, 128, 6144, 200192, false], experts: [64, 6, 1408, 2, 1],
  like: [fine_grained, normed_heads], sliding_window: 1024, sliding_window_pattern: 4,
  $gated_attention: 1, $extra_norms: 2}
aria_text: {size: [32, 4096, 32, ~, ~, 4096, 32000, false], experts: [8, 2, ~, 2], like: routed,
  $moe.shared_ffn: n_shared_experts * intermediate_size}
cohere2_moe:
  size: [40, 8192, 64, ~, 128, 22528, 256000, true]
  experts: [8, 2, ~, 0]
  like: fine_grained
  sliding_window: 4096
  sliding_window_pattern: 4
  prefix_dense_sliding_window_pattern: 1
  $slides: (i + 1) % prefix_dense_sliding_window_pattern if i < first_k_dense_replace
    else (i + 1 - first_k_dense_replace) % sliding_window_pattern
  $ffn: prefix_dense_intermediate_size or intermediate_size
  $moe.ffn: intermediate_size
  $moe.shared_ffn: n_shared_experts * intermediate_size
  $extra_norms: -1
dbrx: {size: [24, 2048, 16, 1, ~, 3584, 32000, false], experts: [4, 1], like: [routed, split_hidden]}
deepseek_ocr2_text: {size: [32, 4096, 32, ~, ~, 11008, 102400, false], experts: [64, ~, 1407, 2],
  like: [fine_grained, six_unless_given, split_hidden]}
dots1: {size: [62, 4608, 32, 32, ~, 10944, 152064, false], experts: [~, ~, 1408, ~, 0],
  like: [fine_grained, six_unless_given, normed_heads], sliding_window: 4096, max_window_layers: 62,
  $slides: i >= max_window_layers}
ernie4_5_moe:
  size: [28, 2560, 20, 4, ~, 12288, 103424, true]
  experts: [64, 6, 1536, 2]
  like: fine_grained
  moe_layer_start_index: 1
  moe_layer_end_index: -1
  moe_layer_interval: 1
  $sparse: (i + 1) % moe_layer_interval == 0 and i >= moe_layer_start_index
    and (moe_layer_end_index < 0 or i <= moe_layer_end_index)
ernie4_5_vl_moe_text:
  like: [ernie4_5_moe, fine_grained]
  experts: [64, 6, [1536, 512], 2, 1]
  $moe.ffn: moe_intermediate_size[0]
  $moe.shared_ffn: n_shared_experts * $moe.ffn
  other_weights:
    the experts for images: num_experts * (3 * moe_intermediate_size[1] + 1) * $hidden if $experts
exaone_moe: {experts: [64, 8, 1024, 1, 1], like: [exaone4, fine_grained]}
flex_olmo: {size: [32, 4096, 32, ~, ~, 11008, 100352, false], experts: [7, 5], like: [routed, normed_projections]}
glm4_moe: {size: [46, 4096, 96, 8, ~, 10944, 151552, false], experts: [128, 8, 1408, 1, 1],
  like: fine_grained, $qk_norm: use_qk_norm}
glm4v_moe_text: {size: [46, 4096, 96, 8, ~, 10944, 151424, false], like: glm4_moe, attention_bias: true}
gpt_oss:
  size: [36, 2880, 64, 8, 64, 2880, 201088, false]
  experts: [128, 4]
  like: routed
  sliding_window: 128
  sliding_window_pattern: 2
  attention_bias: true
  other_weights:
    expert biases: num_experts * (2 * intermediate_size + $hidden + 1)
    output biases and sinks: $hidden * attention_bias + $heads
granitemoe: {size: [32, 4096, 32, ~, ~, 11008, 32000, false], experts: [8, 2], like: routed}
granitemoeshared: {like: [granitemoe, one_shared_width]}
granitemoe_swa: {like: [granitemoeshared, first_of_four_is_full], sliding_window: 128}
hunyuan_v1_moe: {experts: [1, 1], like: [hunyuan_v1_dense, routed], $moe.shared_ffn: intermediate_size}
hy_v3: {size: [80, 4096, 64, 8, 128, 13312, 120832, false], experts: [192, 8, 1536, 1],
  like: [fine_grained, normed_heads], $sparse_by_rule: i >= 1,
  $moe.shared_ffn: n_shared_experts * moe_intermediate_size or intermediate_size}
inkling_text:
  size: [66, 6144, 64, 8, 128, 24576, 201024, false]
  experts: [256, 6, 3072, 2]
  like: [fine_grained, normed_heads, never_tied]
  sliding_window: 512
  swa_num_attention_heads: 64
  swa_num_key_value_heads: 16
  swa_head_dim: 128
  d_rel: 16
  rel_extent: 1024
  conv_kernel_size: 4
  $kinds: "'hybrid hybrid_sliding'"
  $slides: i in local_layer_ids if local_layer_ids else (i + 1) % 6
  $heads: swa_num_attention_heads if $window else num_attention_heads
  $kv_heads: swa_num_key_value_heads if $window else num_key_value_heads
  $head_dim: swa_head_dim if $window else head_dim
  $ffn: dense_intermediate_size or intermediate_size
  other_weights:
    relative positions: d_rel * ($heads * $hidden + (sliding_window if $window else rel_extent))
    short convolutions: 2 * (sconv_kernel_size or conv_kernel_size) * ($kv * $dim + $hidden)
jetmoe:
  size: [12, 2048, ~, 16, 128, 5632, 32000, true]
  experts: [8, 2]
  like: routed
  $heads: num_key_value_heads * num_experts_per_tok
  other_weights:
    idle attention experts: (2 * (num_experts - num_experts_per_tok) * $kv * $dim + num_experts + 2) * $hidden
laguna:
  size: [40, 2048, 48, 8, 128, 8192, 100352, false]
  experts: [256, 8, 512]
  like: [fine_grained, one_shared_width, normed_heads]
  shared_intermediate_size: 512
  sliding_window: 512
  gating: true
  $slides: 0
  $sparse_by_rule: i >= 1
  $heads: num_attention_heads_per_layer[i] or num_attention_heads
  $gated_attention: not (gating == 1 or gating == 'per-head')
  other_weights: {a gate for each head: $heads * $hidden if not $gated_attention}
llama4_text:
  size: [48, 5120, 40, 8, 128, 8192, 202048, false]
  experts: [16, 1]
  like: routed
  intermediate_size_mlp: 16384
  interleave_moe_layer_step: 1
  attention_chunk_size: 8192
  no_rope_layer_interval: 4
  $kinds: "'full_attention chunked_attention'"
  $sliding_window.tokens: attention_chunk_size
  $slides: no_rope_layers[i] if len(no_rope_layers) else (i + 1) % no_rope_layer_interval
  $sparse: i in moe_layers if moe_layers else (i + 1) % interleave_moe_layer_step == 0
  $ffn: intermediate_size_mlp
  $moe.shared_ffn: intermediate_size
  not_modelled: {chunked attention (attention_chunk_size) apart from a sliding window of that size: $window}
mellum: {size: [28, 2304, 32, 4, 128, 7168, 98304, false], experts: [64, 8, 896],
  like: [fine_grained, normed_heads], sliding_window: 1024, $slides: 0, $sparse_by_rule: 1, $moe.shared_ffn: 0}
mimo_v2_flash:
  size: [48, 4096, 64, 4, 192, 16384, 152576, false]
  experts: [256, 8, 2048]
  like: fine_grained
  v_head_dim: 128
  sliding_window: 128
  $slides: hybrid_layer_pattern[i] if hybrid_layer_pattern else i > 0 and (i + 1) % 6
  $sparse_by_rule: moe_layer_freq[i] if len(moe_layer_freq) else i >= 1
  $kv_heads: (swa_num_key_value_heads or 2 * num_key_value_heads) if $window else num_key_value_heads
  $value_dim: v_head_dim
  $moe.shared_ffn: 0
minimax_m2: {size: [62, 3072, 48, 8, 128, 1536, 200064, false], experts: [256, 8],
  like: [routed, normed_projections], attn_type_list: ~}
minimax_m3_vl_text:
  size: [60, 6144, 64, 4, 128, 3072, 200064, false]
  experts: [128, 4]
  like: [routed, one_shared_width, normed_heads]
  dense_intermediate_size: 12288
  shared_intermediate_size: 3072
  index_n_heads: 4
  index_head_dim: 128
  $kinds: "'full_attention minimax_m3_sparse'"
  $sparse: mlp_layer_types[i] != 'dense' if mlp_layer_types else moe_layer_freq[i] if moe_layer_freq else 1
  $ffn: dense_intermediate_size
  $indexer: $kind == 'minimax_m3_sparse' if $kind else sparse_attention_config['sparse_attention_freq'][i]
  $index_heads: sparse_attention_config['sparse_num_index_heads'] or index_n_heads
  other_weights:
    the indexer: ($index_heads + 1) * (sparse_attention_config['sparse_index_dim'] or index_head_dim) * $hidden
      if $indexer
  not_modelled: {sparse attention (layer_types): $indexer}
mixtral: {size: [32, 4096, 32, 8, ~, 14336, 32000, false], experts: [8, 2], like: routed}
olmoe: {size: [16, 2048, 16, ~, ~, 2048, 50304, false], experts: [64, 8], like: [routed, normed_projections]}
phimoe: {size: [32, 4096, 32, 8, ~, 6400, 32064, false], experts: [16, 2], like: routed, $extra_norms: 2}
qwen2_moe: {size: [24, 2048, 16, 16, ~, 5632, 151936, false], experts: [60, 4, 1408],
  like: [qwen2, qwen_experts, one_shared_width], shared_intermediate_size: 5632,
  $slides: i % 2 == 0 and i < max_window_layers, $extra_norms: $experts > 0}
qwen3_moe: {size: [24, 2048, 32, 4, ~, 6144, 151936, false], experts: [128, 8, 768],
  like: [qwen_experts, normed_heads, optional_window]}
qwen3_omni_moe_text: {size: [28, 2048, 28, 4, ~, 18944, 3584, false], like: qwen3_moe}
qwen3_vl_moe_text: {size: [24, 2048, 16, 16, ~, 5632, 151936, true], experts: [60, 4, 1408], like: qwen3_moe}
solar_open: {size: [48, 4096, 64, 8, 128, ~, 196608, false], experts: [128, 8, 1280, 1], like: fine_grained, $sparse: 1}
step3p5:
  size: [45, 4096, 64, 8, 128, 11264, 128815, false]
  experts: [288, 8, 1280]
  like: [fine_grained, one_shared_width, normed_heads]
  shared_intermediate_size: 1280
  per_layer_config: ~
  $slides: 0
  $sparse_by_rule: i in moe_layers_enum if len(moe_layers_enum) else i >= 3
  $window_heads: per_layer_config[i]['num_attention_heads'] or num_sliding_attention_heads
    or attention_other_setting['num_attention_heads']
  $heads: ($window_heads if $kind == 'sliding_attention') or num_attention_heads
  other_weights: {a gate for each head: $heads * $hidden}
  doubts: {num_local_experts: num_local_experts and not n_routed_experts}
zaya:
  size: [40, 2048, 8, 2, 128, ~, 262272, true]
  experts: [16, 1, 2048]
  like: fine_grained
  router_hidden_size: 256
  cca_time1: 2
  $kinds: "'hybrid hybrid_sliding'"
  $slides: 0
  $extra_norms: 8
  other_weights:
    the router's MLP: router_hidden_size * ($hidden + 2 * router_hidden_size + num_experts + 6) - num_experts * $hidden
    short convolutions: ($heads + $kv) * $dim * ($dim * cca_time1 + 4)

# Experts and latent attention
deepseek_v2: {size: [32, 4096, 32, ~, ~, 11008, 102400, false], experts: [64, ~, 1407, 2, 0], R,
  like: [deepseek_v3, six_unless_given]}
deepseek_v3:
  size: [61, 7168, 128, ~, ~, 18432, 129280, false]
  experts: [256, 8, 2048, 1, 3]
  ranks: [1536, 512, 64, 128, 128]
  like: [deepseek, latent]
  # DeepSeek's own code heeds this key, and that of transformers does not.
  doubts: {moe_layer_freq: not ($in_step or $experts or mlp_layer_types) and i >= first_k_dense_replace}
axk1: {size: [61, 7168, 64, ~, ~, 18432, 163840, false], experts: [192, 8, 2048, 1, 1], like: deepseek_v3,
  $extra_norms: $experts > 0}
mistral4: {size: [36, 4096, 32, ~, ~, 12288, 131072, false], experts: [128, 4, 2048, 1, 0],
  ranks: [1024, 256, 64, 64, 128], like: deepseek_v3}
glm4_moe_lite: {size: [47, 2048, 20, ~, ~, 10240, 154880, false], experts: [64, 4, 1536, 1],
  ranks: [768, 512, 64, 192, 256], like: deepseek_v3, $sparse_by_rule: i >= 1,
  $latent_attention.rope_dim: head_dim or qk_rope_head_dim}
deepseek_v32: {like: [deepseek_v3, indexed], index_n_heads: 64}
glm_moe_dsa: {size: [78, 6144, 64, ~, ~, 12288, 154880, false], ranks: [2048, 512, 64, 192, 256],
  like: deepseek_v32, index_n_heads: 32}
axk2:
  size: [48, 2048, 32, ~, ~, 5120, 163840, false]
  experts: [128, 8, 512, 1, 1]
  ranks: [384, 128, 32, 64, 64]
  like: deepseek_v32
  index_n_heads: 16
  gated_norm_rank: 16
  doubts: {moe_layer_freq: 0}
  other_weights:
    the attention gate: q_lora_rank * $heads * (qk_nope_head_dim + qk_rope_head_dim + 2 * v_head_dim)
    gated norms: 2 * gated_norm_rank * $hidden * (2 if $experts else 1)
hy_v4:
  size: [34, 2816, 32, ~, ~, 6912, 120832, false]
  experts: [256, 8, 768, 1]
  ranks: [1536, 512, 64, 192, 256]
  like: [deepseek_v32, hyper_connections]
  index_n_heads: 16
  $sparse_by_rule: i >= 1
  $indexer_by_rule: "'shared' if i > 0 and (i - 1) % 4"
  $gated_attention: 1
  $mixes: 2 * hc_mult
deepseek_v4:
  size: [43, 4096, 64, 1, 512, ~, 129280, false]
  experts: [256, 6, 2048, 1]
  like: [fine_grained, latent, hyper_connections]
  q_lora_rank: 1024
  qk_rope_head_dim: 64
  o_groups: 8
  o_lora_rank: 1024
  sliding_window: 128
  index_n_heads: 64
  index_head_dim: 128
  index_topk: 512
  $kinds: "'sliding_attention compressed_sparse_attention heavily_compressed_attention'"
  $sparse: 1
  $moe.shared_ffn: moe_intermediate_size
  $window: 1
  $sliding_window.tokens: sliding_window + index_topk
  # Keys are not expanded, and the output is of low rank. These sizes give the matrices about the right work.
  $output: o_lora_rank * ($heads * head_dim + o_groups * $hidden)
  $latent_attention.kv_rank: 1
  $latent_attention.rope_dim: 0
  $latent_attention.nope_dim: head_dim
  $latent_attention.value_dim: $output // ($heads * $hidden) or 1
  $ratio: (4 if $kind == 'compressed_sparse_attention' else 128 if $kind != 'sliding_attention') if $kind
    else compress_ratios[i] if compress_ratios else 4 if i > 2 and i % 2 else 128
  other_weights:
    keys and outputs: $output + head_dim * ($hidden - $heads) - $hidden - $heads * $latent_attention.value_dim
      * ($hidden + 1)
    the compressor: (4 * $hidden + 8 if $ratio == 4 else 2 * $hidden + 128 if $ratio) * head_dim
    the indexer: (4 * $hidden + q_lora_rank * index_n_heads) * index_head_dim + $hidden * index_n_heads if $ratio == 4
  not_modelled: {compressed attention apart from a window of sliding_window + index_topk tokens: 1}
longcat_flash:
  size: [56, 6144, 64, ~, ~, 12288, 131072, false]
  experts: [512, 12, 2048]
  ranks: [1536, 512, 64, 128, 128]
  like: [fine_grained, latent]
  zero_expert_num: 256
  # Each of its layers is two of ours, with one set of experts.
  $layers: 2 * num_layers if num_layers else num_hidden_layers // 2 * 2
  $sparse: i % 2
  $mlp: 1
  $moe.top_k: num_experts_per_tok * num_experts // (num_experts + zero_expert_num) or 1
  other_weights:
    matrices that transformers allots to the identity experts: zero_expert_num * (2 * $moe.ffn + 1) * $hidden
      if $experts

# Linear attention
qwen3_5_text: {size: [32, 4096, 16, 4, 256, 12288, 248320, false], like: [delta_net, normed_heads], $gated_attention: 1}
qwen3_next: {size: [48, 2048, 16, 2, 256, 5632, 151936, false], experts: [512, 10, 512],
  like: [qwen3_5_text, qwen_experts, one_shared_width], shared_intermediate_size: 512, $extra_norms: $experts > 0}
qwen3_5_moe_text: {size: [40, 2048, 16, 2, 256, ~, 248320, false], experts: [256, 8, 512], like: qwen3_next, $sparse: 1}
qwen4_exp_text:
  experts: [512, 10, 512]
  like: qwen3_5_moe_text
  hc_count: 4
  hc_lowrank: 320
  ngram_vocab_size_base: 20000000
  $kinds: "'linear_attention full_attention qwen_sparse_attention'"
  $streams: hc_count * $hidden
  $extra_norms: -1
  other_weights:
    hyper-connections: $streams * (2 * (2 * hc_lowrank + hc_count + 1) + (2 * hc_lowrank if i == 0))
    the indexer: (indexer_n_heads + indexer_kv_heads) * indexer_head_dim * $hidden if $attention
    n-gram embeddings: (ngram_vocab_size_base + $streams + $hidden) * (ple_embed_dim or $hidden) if i
      + 1 in ple_layer_ids
  not_modelled: {sparse attention (indexer_budget): 1}
olmo_hybrid:
  size: [32, 3840, 30, ~, ~, 11008, 100352, false]
  like: [delta_net, normed_projections]
  linear_num_key_heads: ~
  linear_num_value_heads: ~
  linear_key_head_dim: ~
  linear_value_head_dim: ~
  $recurrent_by_rule: i % 4 != 3 and (i < $layers - 1 or $layers > 3)
  $linear_attention.key_heads: linear_num_key_heads or $heads
  $linear_attention.value_heads: linear_num_value_heads or $heads
  $linear_attention.key_dim: linear_key_head_dim or 0.75 * $hidden // $linear_attention.key_heads
  $linear_attention.value_dim: linear_value_head_dim or 2 * $linear_attention.key_dim
kimi_linear:
  size: [27, 2304, 32, ~, ~, 9216, 163840, false]
  experts: [256, 8, 1024, 1, 1]
  ranks: [~, 512, 64, 128, 128]
  like: [deepseek_v3, kimi_delta, never_tied]
  linear_num_heads: 32
  $recurrent_by_rule: i + 1 in linear_attn_config['kda_layers'] if linear_attn_config['kda_layers'] else i == 0 or i % 4
glm5_next_text:
  size: [45, 4096, 64, ~, ~, 12288, 154880, false]
  experts: [288, 8, 2048, 1]
  ranks: [1536, 512, 0, 256, 256]
  like: [deepseek_v32, kimi_delta, hyper_connections]
  linear_num_heads: 64
  index_n_heads: 32
  $kinds: "'full_attention deepseek_sparse_attention linear_attention'"
  $recurrent_by_rule: i % 4 != 3
  $sparse_by_rule: i >= 3
  other_weights: {pooled index keys: index_head_dim * $hidden if $indexer}
minimax:
  size: [32, 4096, 32, 8, ~, 14336, 32000, false]
  experts: [8, 2]
  like: [routed, linear]
  attn_type_list: ~
  $recurrent_by_rule: not attn_type_list[i] if attn_type_list else i % 2
  $linear_attention.key_heads: $heads
  $linear_attention.key_dim: $dim
  other_weights: {a fixed decay: $heads * $dim - $decay_weights if $recurrent}
# Its gated convolution has the matrices of a linear attention with keys half as wide.
lfm2:
  size: [32, 2560, 32, 8, ~, 12288, 65536, true]
  like: [linear, normed_heads]
  conv_L_cache: 3
  block_auto_adjust_ff_dim: true
  block_ffn_dim_multiplier: 1
  block_multiple_of: 256
  $recurrent_by_rule: full_attn_idxs and not i in full_attn_idxs
  $linear_attention.key_heads: $heads
  $linear_attention.key_dim: $hidden // (2 * $heads)
  $linear_attention.value_dim: $hidden // $heads
  $width: block_ff_dim or intermediate_size
  $scaled: 2 * $width // 3 * block_ffn_dim_multiplier // 1
  $ffn: (-(-$scaled // block_multiple_of) * block_multiple_of if $scaled else 2 * $width // 3)
    if block_auto_adjust_ff_dim else $width
  other_weights:
    short convolutions: (4 * $hidden + conv_L_cache - $heads
      * (2 * $linear_attention.key_dim + 3 * $linear_attention.value_dim)) * $hidden - $decay_weights if $recurrent
  not_modelled: {gated convolutions apart from linear attention of their size: $recurrent}
lfm2_moe: {size: [32, 2048, 32, 8, ~, 7168, 65536, true], experts: [32, 4, 1792, ~, 2],
  like: [lfm2, fine_grained], $ffn: intermediate_size}
rwkv:
  size: [32, 4096, ~, ~, ~, ~, 50277, false]
  like: linear
  $gated_mlp: 0
  $ffn: intermediate_size or 4 * $hidden
  $width: attention_hidden_size or $hidden
  $linear_attention.key_heads: $width // $linear_attention.key_dim
  $linear_attention.key_dim: 1 if $width % 64 else 64
  other_weights: {channel mixing: ($hidden - $width + 9) * $hidden - $decay_weights}
  not_modelled: {time mixing apart from linear attention of its size: 1}
xlstm:
  size: [32, 4096, 8, ~, ~, ~, 50304, false]
  like: [linear, never_tied]
  qk_dim_factor: 0.5
  v_dim_factor: 1
  ffn_proj_factor: 2.667
  ffn_round_up_to_multiple_of: 64
  $ffn: ($hidden * ffn_proj_factor + ffn_round_up_to_multiple_of - 1) // ffn_round_up_to_multiple_of
    * ffn_round_up_to_multiple_of
  $linear_attention.key_heads: $heads
  $linear_attention.key_dim: $hidden * qk_dim_factor // $heads
  $linear_attention.value_dim: $hidden * v_dim_factor // $heads
  $extra_norms: v_dim_factor

# State spaces
mamba: {size: [32, 768, ~, ~, ~, ~, 50280, true], like: first_mamba, $mlp: 0,
  $state_space.inner: intermediate_size or mamba_expand * $hidden}
falcon_mamba: {like: mamba}
mamba2: {size: [64, 4096, 128, ~, ~, ~, 32768, false], like: second_mamba, mamba_d_state: 128, mamba_n_groups: 8,
  $mlp: 0, $state_space.heads: num_attention_heads}
bamba: {size: [32, 4096, 32, 8, ~, 14336, 128000, false], like: second_mamba, $recurrent: not i in attn_layer_indices}
falcon_h1:
  size: [32, 4096, 32, 8, ~, 14336, 128000, false]
  like: second_mamba
  mamba_d_ssm: 1024
  $kinds: "'hybrid'"
  $state_space: 1
  $attention: 1
  $state_space.inner: mamba_d_ssm or mamba_expand * $hidden
  other_weights: {norms: -$hidden - ($state_space.inner if not mamba_rms_norm)}
granitemoehybrid: {like: [granitemoeshared, second_mamba], shared_intermediate_size: 1024,
  $ffn: shared_intermediate_size}
jamba:
  size: [32, 4096, 32, 8, ~, 14336, 65536, false]
  experts: [16, 2]
  like: [routed, first_mamba]
  attn_layer_period: 8
  attn_layer_offset: 4
  expert_layer_period: 2
  expert_layer_offset: 1
  $recurrent: i % attn_layer_period != attn_layer_offset
  $sparse: num_experts > 1 and i % expert_layer_period == expert_layer_offset
nemotron_h:
  size: [~, 4096, 32, 8, 128, 21504, 131072, false]
  experts: [8, 2, 7688, 1]
  like: [fine_grained, one_shared_width, second_mamba, never_tied]
  hybrid_override_pattern: ME*-
  shared_intermediate_size: 7688
  mamba_d_state: 128
  mamba_n_groups: 8
  mamba_head_dim: 64
  $layers: len(layer_types or hybrid_override_pattern)
  $kind: layer_types[i] or hybrid_override_pattern[i]
  $kinds: "'M mamba linear_attention * attention full_attention - mlp E moe'"
  $state_space: $kind in 'M mamba linear_attention'
  $attention: $kind in '* attention full_attention'
  $sparse: $kind in 'E moe'
  $mlp: not ($state_space or $attention or $experts)
  $gated_mlp: 0
  $state_space.inner: mamba_n_heads * mamba_head_dim
  $moe.latent: moe_latent_size
  assumed: {the pattern gives the layers and num_hidden_layers does not: num_hidden_layers
    and num_hidden_layers != $layers}
  doubts: {hybrid_override_pattern: not layer_types and not $kind in $kinds}
recurrent_gemma:
  size: [26, 2560, 10, ~, ~, 7680, 256000, true]
  like: state_space
  sliding_window: 2048
  block_types: [recurrent, recurrent, attention]
  $recurrent: block_types[i % len(block_types)] == 'recurrent'
  $attention: 0
  $window: not $recurrent
  $ffn: intermediate_size // 2
  $state_space.inner: lru_width or $hidden
  $state_space.state: 1
  $state_space.heads: $heads
  $state_space.groups: 1
  other_weights:
    biases: 2 * $ffn + 2 * $hidden
    recurrent gates: $state_space.inner * (2 * $state_space.inner / $heads + 4) - ($heads + 2) * $hidden if $recurrent
zamba:
  size: [76, 3712, 16, 16, ~, 14848, 32000, true]
  like: [first_mamba, shared_block]
  attn_layer_period: 6
  attn_layer_offset: 4
  $shares_by_rule: i == 2 or (i > 2 and (i - 3) % attn_layer_period == attn_layer_offset)
zamba2:
  size: [54, 2560, 32, ~, ~, ~, 32000, true]
  like: [second_mamba, shared_block]
  mamba_d_state: 64
  mamba_n_heads: 8
  adapter_rank: 128
  $ffn: intermediate_size or 4 * $hidden
  $shares_by_rule: i in '6 12 18 24 30 36 42 47 51'
  other_weights:
    adapters: adapter_rank * ($hidden + 2 * $ffn + 12 * $hidden * use_shared_attention_adapter) if $attention

# Multimodal models, for a config that leaves out its decoder or that decoder's model_type
aria: {like: aria_text}
emu3: {like: emu3_text_model}
ernie4_5_vl_moe: {like: ernie4_5_vl_moe_text}
fuyu: {like: persimmon, any_decoder: true}
gemma3: {like: gemma3_text}
gemma3n: {like: gemma3n_text}
gemma4: {like: gemma4_text}
gemma4_unified: {like: gemma4_unified_text}
glm4v: {like: glm4v_text}
glm4v_moe: {like: glm4v_moe_text}
glm5_next: {like: glm5_next_text}
inkling_mm_model: {like: inkling_text}
kimi_k25: {like: deepseek_v3, any_decoder: true}
llama4: {like: llama4_text}
llava: {like: llama, any_decoder: true}
llava_next: {like: llama, any_decoder: true}
minimax_m3_vl: {like: minimax_m3_vl_text}
mllama: {like: mllama_text_model}
muse_glimmer: {like: muse_glimmer_text}
paddleocr_vl: {like: paddleocr_vl_text}
qwen2_5_vl: {like: qwen2_5_vl_text}
qwen2_vl: {like: qwen2_vl_text}
qwen3_5: {like: qwen3_5_text}
qwen3_5_moe: {like: qwen3_5_moe_text}
qwen3_vl: {like: qwen3_vl_text}
qwen3_vl_moe: {like: qwen3_vl_moe_text}
qwen4_exp: {like: qwen4_exp_text}
step3p7: {like: step3p5}

# Families that bring their own code, and so have no defaults here
deepseek:
  like: fine_grained
  num_experts: ~
  $in_step: moe_layer_freq[i] if len(moe_layer_freq) else i % (moe_layer_freq or 1) == 0
  $sparse_by_rule: i >= first_k_dense_replace and $in_step
internlm2: {}
internlm3: {}
kimi_k2: {like: [deepseek, latent], kv_lora_rank: ~}
yi: {}
