# FLUX.1 at 256 x 256 pixels, from MLPerf Training's configuration
diffusion_transformer: {double_blocks: 19, single_blocks: 38, hidden: 3072, heads: 24, image_tokens: 256,
                        text_tokens: 256, text_width: 4096}
